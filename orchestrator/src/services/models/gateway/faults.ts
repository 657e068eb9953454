import { STATUS_CODES } from "node:http";
import { isKeyRefusal } from "../providers/asking/complaint.ts";

/** How a request to a provider failed. Its texts have the key masked. */
export type Fault =
  | Complaint
  | { kind: "unreachable"; why: string }
  /** The reply stopped before its end, with no word of why. */
  | { kind: "cut" };

export interface Complaint {
  /** `event`: the provider had answered 200, and gave the error inside its reply. */
  kind: "status" | "event";
  /** For an event, the status that it names, if it names one. */
  status: number | undefined;
  body: string;
  quote: string;
  retryAfter?: string;
  /** Deskhand makes it, for a service that would say nothing. */
  ours?: true;
}

/** With `passing`, the same request might succeed later. Each of the others has its own remedy. */
export type Cause = "passing" | keyof typeof remedies;

const remedies = {
  key: "It refused the key. Replace the key in Settings → Models, then send a message to go on.",
  account: "Check the account's credit and rights, then send a message to go on.",
  model: "Choose a model that it has in the project's Settings → Agent, then send a message to go on.",
  window:
    "The conversation does not fit the model's window. Raise the window or choose a model with a larger one, check its limits in Settings → Models, then send a message to go on.",
  tools:
    "The model cannot call tools. Choose one that can in the project's Settings → Agent, then send a message to go on.",
  image: "It refused an image. Send a message to go on.",
  address: "Connect the provider again with the right address in Settings → Models, then send a message to go on.",
  request: "It did not accept the agent's request. Send a message to try again, or choose another model or agent.",
};

/** Services agree on no status for these, so their words decide. The first that matches holds. */
const WORDS: [Cause, RegExp][] = [
  // Gemini gives a limit of nought to a model that the account's tier does not include.
  ["account", /insufficient_quota|billing_(error|hard_limit)|credit balance is too low|budget_exceeded|\blimit: 0\b/i],
  [
    "window",
    /context_length_exceeded|exceed_context_size|(prompt|input) is too long|maximum (context|prompt) length|input token count.*exceeds|exceed\w* (the |its )?(available |model's )?context|context (size|length|window) ?(has been )?exceeded/i,
  ],
  ["tools", /(not support|that supports?) tool|tools param requires|tool choice requires/i],
  [
    "image",
    /(not|n't|that) supports? (image|vision)|image input|image_url|not (a )?multi-?modal|(process|decode|load) image/i,
  ],
  ["model", /model_not_found|invalid model name|not a valid model|DeploymentNotFound/i],
];

/** What an error in a stream says when the request itself is at fault. Any other is taken to pass. */
const REFUSED_IN_STREAM = /invalid_(request|prompt)|authentication_error|permission_error|content_(policy|filter)/;

export function causeOf(fault: Fault): Cause {
  if (fault.kind === "cut") return "passing";
  if (fault.kind === "unreachable") return /certificate|HTTPS/.test(fault.why) ? "address" : "passing";
  const { status, body } = fault;
  if (status !== undefined && isKeyRefusal(status, body)) return "key";
  // A limit on the rate may well speak of tokens or images, and still passes.
  const [said] = WORDS.find(([cause, words]) => (status !== 429 || cause === "account") && words.test(body)) ?? [];
  if (said) return said;
  if (status === undefined) return REFUSED_IN_STREAM.test(body) ? "request" : "passing";
  if (status === 408 || status === 409 || status === 429 || (status >= 500 && status !== 501)) return "passing";
  if (status === 402 || status === 403) return "account";
  if (status === 404) return "model";
  if (status === 413) return "window";
  return status < 400 ? "address" : "request";
}

/** The fault in a person's words, with its remedy if it will not pass. */
export function describe(label: string, fault: Fault): string {
  const cause = causeOf(fault);
  const quote = "quote" in fault ? fault.quote : "";
  return `${label} ${whatHappened(fault)}.${quote}${cause === "passing" ? "" : ` ${remedies[cause]}`}`;
}

function whatHappened(fault: Fault): string {
  if (fault.kind === "unreachable") return `cannot be reached: ${fault.why}`;
  if (fault.kind === "cut") return "stopped in the middle of its reply: the stream was cut";
  if (fault.ours) return "drops what does not fit its window, without a word";
  if (fault.kind === "event" || fault.status === undefined) return "failed in the middle of its reply";
  const answered = `answered ${fault.status} ${STATUS_CODES[fault.status] ?? ""}`.trim();
  return fault.status < 400 ? `${answered}, and a redirect is never followed with the key` : answered;
}

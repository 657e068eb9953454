import { createMasker, readAll } from "@deskhand/protocol/link";
import { describeFault, followRedirects, type Send } from "../../../base/egress/client.ts";
import { orAfter } from "../../../base/patience.ts";
import { ForgeError, rateLimited, refusal } from "./errors.ts";
import { restAfter } from "./limits.ts";
import { SSO_HEADER, ssoRefusal } from "./sso.ts";

export interface KeptReply {
  etag: string;
  /** The headers that say what the body is, and whether it is all. */
  headers: Record<string, string>;
  body: string;
}

export interface Call {
  method?: string;
  headers: Record<string, string>;
  body?: unknown;
}

/** All three clients go through this. It throws a `ForgeError` for every reply that is not a success. */
export interface Transport {
  fetch(address: string | URL, call: Call): Promise<Response>;
  /** The end of a log of any length, which may be kept on another host. */
  tail(address: string | URL, headers: Record<string, string>): Promise<string>;
}

export interface TransportOptions {
  send: Send;
  /** The one origin that is given the token. */
  origin: string;
  /** What messages call the forge. */
  host: string;
  token: string;
  signal: AbortSignal;
  rest: { until(): Date | null; begin(until: Date): Promise<void> };
  /** What was answered last time, and where to put what is answered now, and the forge's own time then. */
  replies?: { before: Record<string, KeptReply>; now: Record<string, KeptReply>; at?: number };
}

const WRITES = ["POST", "PUT", "PATCH"] as const;
const methodOf = ({ method }: Call) => WRITES.find((write) => write === method) ?? "GET";

const TIMEOUT_MS = 30_000;

const MAX_REPLY_BYTES = 16 * 1024 * 1024;
const MAX_KEPT_CHARACTERS = 2 * 1024 * 1024;
const MAX_LOG_BYTES = 256 * 1024 * 1024;
const TAIL_BYTES = 256 * 1024;
const KEPT_HEADERS = ["content-type", "link", "x-total-count", SSO_HEADER];

export function createTransport({ send, origin, host, token, signal, rest, replies }: TransportOptions): Transport {
  const unreachable = (why: string) => new ForgeError("unreachable", `${host} could not be reached: ${why}.`);
  // A job's log or an error may repeat the token, and both are passed on.
  const masker = createMasker([{ value: token, mask: "[token]" }]);
  let room = MAX_KEPT_CHARACTERS;

  async function ask(first: URL, call: Call, isLog: boolean) {
    const method = methodOf(call);
    const body = typeof call.body === "string" ? call.body : undefined;
    const deadline = orAfter(signal, TIMEOUT_MS);
    const reply = await followRedirects(first, (url) => {
      const own = url.origin === origin;
      const mayLeave = isLog && url !== first && (url.protocol === "https:" || url.protocol === first.protocol);
      if (!own && !mayLeave) {
        throw new ForgeError("invalid", `${host} points to ${url.origin}. If it has moved, connect that address.`);
      }
      return send(url, {
        method,
        headers: { "user-agent": "deskhand", ...(own && call.headers) },
        body,
        signal: deadline,
      });
    });
    if (!reply) throw unreachable("it redirects without end");
    const bytes = await (isLog
      ? readTail(reply.body)
      : readAll(reply.body, MAX_REPLY_BYTES, () => unreachable("its reply is too large")));
    const pairs = Object.entries(reply.headers).map(([name, value]): [string, string] => [name, String(value)]);
    return { status: reply.statusCode, headers: new Headers(pairs), text: masker.text(bytes.toString()) };
  }

  async function exchange(url: URL, call: Call, isLog: boolean) {
    const resting = rest.until();
    if (resting && resting.getTime() > Date.now()) throw rateLimited(host, resting);
    const { status, headers, text } = await ask(url, call, isLog).catch((error: unknown) => {
      throw error instanceof ForgeError ? error : unreachable(describeFault(error));
    });

    const restMs = restAfter(status, headers, text, Date.now());
    if (restMs !== null) {
      const until = new Date(Date.now() + restMs);
      await rest.begin(until);
      if (status === 403 || status === 429) throw rateLimited(host, until);
    }
    const unauthorized = status >= 400 && ssoRefusal(headers.get(SSO_HEADER));
    if (unauthorized) throw new ForgeError("forbidden", unauthorized);
    if (status >= 300 && status !== 304) throw refusal(host, status, text);
    return { status, headers, text };
  }

  return {
    tail: async (address, headers) => (await exchange(new URL(address), { headers }, true)).text,

    async fetch(address, call) {
      const url = new URL(address);
      const reads = methodOf(call) === "GET";
      const earlier = reads ? (replies?.now[url.href] ?? replies?.before[url.href]) : undefined;
      const headers = { ...call.headers, ...(earlier && { "if-none-match": earlier.etag }) };
      const answer = await exchange(url, { ...call, headers }, false);
      if (replies) replies.at = Date.parse(answer.headers.get("date") ?? "") || undefined;
      const reply =
        answer.status === 304 && earlier
          ? earlier
          : {
              etag: answer.headers.get("etag") ?? "",
              headers: Object.fromEntries([...answer.headers].filter(([name]) => KEPT_HEADERS.includes(name))),
              body: answer.text,
            };
      if (!reply.headers["content-type"]?.includes("json")) {
        throw new ForgeError(
          "invalid",
          `${host} did not answer as this kind of forge does. Check the kind and address.`,
        );
      }
      if (replies && reads && reply.etag && reply.body.length <= room) {
        room -= reply.body.length;
        replies.now[url.href] = reply;
      }
      return new Response(reply.body, { headers: reply.headers });
    },
  };
}

async function readTail(body: AsyncIterable<Buffer>): Promise<Buffer> {
  let bytes = Buffer.alloc(0);
  let size = 0;
  for await (const chunk of body) {
    bytes = Buffer.concat([bytes, chunk]).subarray(-TAIL_BYTES);
    size += chunk.length;
    if (size > MAX_LOG_BYTES) break;
  }
  // The cut may fall inside a token, which could then not be recognized.
  return size > TAIL_BYTES ? bytes.subarray(bytes.indexOf("\n") + 1) : bytes;
}

import { cut } from "@deskhand/protocol";
import * as z from "zod";
import { storable } from "../../../base/db/text.ts";
import { UserError } from "../../../base/errors.ts";
import { parseJson } from "../../../base/json.ts";

// None of these is 401 or 403, which to Deskhand's own clients mean their own sign-in.
const statuses = {
  token_refused: 400,
  forbidden: 400,
  missing: 404,
  invalid: 409,
  rate_limited: 429,
  unreachable: 502,
};
export type Fault = keyof typeof statuses;

export class ForgeError extends UserError {
  constructor(
    readonly fault: Fault,
    message: string,
  ) {
    super(`forge_${fault}`, storable(message), { status: statuses[fault] });
  }
}

/** Whether trying again later may be enough. */
export const mayPass = (error: unknown): boolean =>
  !(error instanceof UserError) ||
  (error instanceof ForgeError && (error.fault === "rate_limited" || error.fault === "unreachable"));

/** For `catch`: these faults become a value, and any other failure stays one. */
export function instead<T>(value: T, ...faults: Fault[]): (error: unknown) => T {
  return (error) => {
    if (error instanceof ForgeError && faults.includes(error.fault)) return value;
    throw error;
  };
}

export function rateLimited(host: string, until: Date): ForgeError {
  const time = `${until.toISOString().slice(11, 19)} UTC`;
  return new ForgeError("rate_limited", `The rate limit of ${host} is used up. It takes requests again at ${time}.`);
}

export function refusal(host: string, status: number, body: string): ForgeError {
  const reason = reasonIn(body);
  const said = reason ? ` (${reason})` : "";
  if (status === 401) {
    return new ForgeError(
      "token_refused",
      `${host} refused the token. Connect it with a new one in Settings → Forges.`,
    );
  }
  if (status === 403) {
    return new ForgeError("forbidden", `${host} does not let the token do this${said}. Check the token's permissions.`);
  }
  if (status === 404 || status === 410) {
    return new ForgeError("missing", `${host} has no such repository, issue or branch, or the token cannot see it.`);
  }
  if (status < 500 && status !== 408) return new ForgeError("invalid", `${host} refused the request${said}.`);
  return new ForgeError("unreachable", `${host} answered with the error ${status}${said}.`);
}

const Complaint = z.object({
  message: z.unknown().optional(),
  error: z.unknown().optional(),
  error_description: z.unknown().optional(),
  errors: z.array(z.unknown()).nullish(),
});
const Detail = z.object({ message: z.string().optional(), field: z.string().optional(), code: z.string().optional() });

/** Each forge words its errors in a shape of its own, and GitLab in several. */
function reasonIn(body: string): string {
  const complaint = Complaint.safeParse(parseJson(Buffer.from(body))).data;
  if (!complaint) return "";
  const details = (complaint.errors ?? []).map((each) => {
    const detail = Detail.safeParse(each).data;
    return detail ? (detail.message ?? [detail.field, detail.code].filter(Boolean).join(" ")) : each;
  });
  const parts = [complaint.message ?? complaint.error_description ?? complaint.error, ...details].flat();
  const words = parts.filter(Boolean).map((part) => (typeof part === "string" ? part : JSON.stringify(part)));
  return cut(words.join(": "), 400).replace(/\s+/g, " ").replace(/\.$/, "");
}

import { readUpTo } from "@deskhand/protocol/link";
import { describeFault, type Send } from "../../../../base/egress/client.ts";
import { UserError } from "../../../../base/errors.ts";
import { parseJson } from "../../../../base/json.ts";
import { maskKey } from "./complaint.ts";
import { type Credentials, secretsOf } from "./credentials.ts";
import type { Kind } from "./kinds.ts";

export interface Answer {
  status: number;
  body: Buffer;
  /** Undefined if the body is not JSON. */
  json: unknown;
  location: string | undefined;
}

interface Asking {
  /** With one, the request is a POST. */
  json?: object;
  timeoutMs?: number;
}

/** Makes the server's own requests to one provider. */
export interface Caller {
  kind: Kind;
  /** The address, as messages give it. */
  shown: string;
  hasKey: boolean;
  secrets: string[];
  /** Throws `Unreachable` when no answer comes. */
  ask(url: string, asking?: Asking): Promise<Answer>;
  /** For what a service need not offer: undefined unless it answers 200 with JSON. */
  peek(url: string, asking?: Asking): Promise<unknown>;
}

export class Unreachable extends UserError {
  constructor(
    shown: string,
    why: string,
    readonly timedOut: boolean,
  ) {
    super("provider_unreachable", `The server cannot reach ${shown}: ${why}. Check the address.`);
  }
}

const MAX_ANSWER_BYTES = 16 * 1024 * 1024;

export function createCaller(
  send: Send,
  to: { kind: Kind; shown: string; credentials: Credentials; timeoutMs: number; signal: AbortSignal | undefined },
): Caller {
  const { kind, shown, credentials, signal } = to;
  const secrets = secretsOf(credentials);
  const own = { ...kind.headers(credentials.key), ...credentials.headers };

  async function ask(url: string, { json, timeoutMs = to.timeoutMs }: Asking = {}): Promise<Answer> {
    const deadline = AbortSignal.timeout(timeoutMs);
    try {
      const { statusCode, headers, body } = await send(new URL(url), {
        method: json ? "POST" : "GET",
        headers: { ...own, ...(json && { "content-type": "application/json" }) },
        body: json && JSON.stringify(json),
        signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
      });
      const { bytes } = await readUpTo(body, MAX_ANSWER_BYTES);
      return { status: statusCode, body: bytes, json: parseJson(bytes), location: headers.location?.toString() };
    } catch (error) {
      throw new Unreachable(shown, maskKey(describeFault(error), secrets), deadline.aborted);
    }
  }

  return {
    kind,
    shown,
    hasKey: credentials.key !== null,
    secrets,
    ask,
    peek: (url, asking) =>
      ask(url, asking).then(
        ({ status, json }) => (status === 200 ? json : undefined),
        () => undefined,
      ),
  };
}

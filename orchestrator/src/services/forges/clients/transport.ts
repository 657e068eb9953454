import { readUpTo } from "@deskhand/protocol/link";
import { describeFault, type Send } from "../../../base/egress/client.ts";
import { ForgeError, rateLimited, refusal } from "./errors.ts";
import { restAfter } from "./limits.ts";

export interface KeptReply {
  etag: string;
  /** The headers that say what the body is, and whether a page follows. */
  headers: Record<string, string>;
  body: string;
}

export interface Call {
  method?: string | undefined;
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
  /** What was answered last time, and where to put what is answered now. */
  replies?: { before: Record<string, KeptReply>; now: Record<string, KeptReply> } | undefined;
}

const TIMEOUT_MS = 30_000;
const MAX_REDIRECTS = 5;
const MAX_REPLY_BYTES = 16 * 1024 * 1024;
const MAX_KEPT_CHARACTERS = 2 * 1024 * 1024;
const MAX_LOG_BYTES = 256 * 1024 * 1024;
const TAIL_BYTES = 256 * 1024;
const KEPT_HEADERS = ["content-type", "link", "x-total-count"];

type Reply = Awaited<ReturnType<Send>>;

export function createTransport({ send, origin, host, token, signal, rest, replies }: TransportOptions): Transport {
  const unreachable = (why: string) => new ForgeError("unreachable", `${host} could not be reached: ${why}.`);
  // A job's log or an error may repeat the token, and both are passed on.
  const textOf = (bytes: Buffer) => bytes.toString().replaceAll(token, "[token]");
  let room = MAX_KEPT_CHARACTERS;

  async function follow(first: URL, call: Call, isLog: boolean, signal: AbortSignal): Promise<Reply> {
    const method = call.method === "POST" ? "POST" : "GET";
    const body = typeof call.body === "string" ? call.body : undefined;
    let url = first;
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const own = url.origin === origin;
      const mayLeave = isLog && redirects > 0 && (url.protocol === "https:" || url.protocol === first.protocol);
      if (!own && !mayLeave) {
        throw new ForgeError("invalid", `${host} points to ${url.origin}. If it has moved, connect that address.`);
      }
      const headers = { "user-agent": "deskhand", ...(own && call.headers) };
      const reply = await send(url, { method, headers, body, signal });
      const { location } = reply.headers;
      if (![301, 302, 303, 307, 308].includes(reply.statusCode) || typeof location !== "string") return reply;
      await reply.body.dump();
      url = new URL(location, url);
    }
    throw unreachable("it redirects without end");
  }

  async function exchange(url: URL, call: Call, isLog: boolean) {
    const resting = rest.until();
    if (resting && resting.getTime() > Date.now()) throw rateLimited(host, resting);
    const { status, headers, text } = await withDeadline(signal, async (deadline) => {
      const reply = await follow(url, call, isLog, deadline);
      const { statusCode: status, body } = reply;
      const { bytes, whole } = isLog ? await readTail(body) : await readUpTo(body, MAX_REPLY_BYTES);
      if (!whole) throw unreachable("its reply is too large");
      const pairs = Object.entries(reply.headers).map(([name, value]): [string, string] => [name, String(value)]);
      return { status, headers: new Headers(pairs), text: textOf(bytes) };
    }).catch((error: unknown) => {
      throw error instanceof ForgeError ? error : unreachable(describeFault(error));
    });

    const restMs = restAfter(status, headers, text, Date.now());
    if (restMs !== null) {
      const until = new Date(Date.now() + restMs);
      await rest.begin(until);
      if (status === 403 || status === 429) throw rateLimited(host, until);
    }
    if (status >= 300 && status !== 304) throw refusal(host, status, text);
    return { status, headers, text };
  }

  return {
    tail: async (address, headers) => (await exchange(new URL(address), { headers }, true)).text,

    async fetch(address, call) {
      const url = new URL(address);
      const reads = call.method !== "POST";
      const earlier = reads ? (replies?.now[url.href] ?? replies?.before[url.href]) : undefined;
      const headers = { ...call.headers, ...(earlier && { "if-none-match": earlier.etag }) };
      const answer = await exchange(url, { ...call, headers }, false);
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

async function readTail(body: AsyncIterable<Buffer>): Promise<{ bytes: Buffer; whole: true }> {
  let bytes = Buffer.alloc(0);
  let size = 0;
  for await (const chunk of body) {
    bytes = Buffer.concat([bytes, chunk]).subarray(-TAIL_BYTES);
    size += chunk.length;
    if (size > MAX_LOG_BYTES) break;
  }
  // The cut may fall inside a token, which could then not be recognized.
  return { bytes: size > TAIL_BYTES ? bytes.subarray(bytes.indexOf("\n") + 1) : bytes, whole: true };
}

async function withDeadline<T>(outer: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  outer.throwIfAborted();
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(new DOMException("Timed out", "TimeoutError")), TIMEOUT_MS);
  const abort = () => controller.abort();
  outer.addEventListener("abort", abort);
  try {
    return await work(controller.signal);
  } finally {
    clearTimeout(timer);
    outer.removeEventListener("abort", abort);
  }
}

import { type ClientRequest, type IncomingMessage, type RequestOptions, request } from "node:http";
import { text } from "node:stream/consumers";
import { throughOutage } from "../../shared/waiting.ts";

/** The server answered, and said no. The message is its own words, and the cause is the status. */
export class Refused extends Error {}

/** Begins a request to an outward service. With a `timeout`, it fails when the server is silent for that long. */
export function begin(
  url: string,
  options: RequestOptions,
): { outgoing: ClientRequest; response: Promise<IncomingMessage> } {
  const outgoing = request(url, options);
  outgoing.on("timeout", () => outgoing.destroy(new Error("The server stopped answering.")));
  // The listener stays: a reset in mid-transfer is told to the request too, and unheard, it would end `desk`.
  return { outgoing, response: new Promise((resolve, reject) => outgoing.on("error", reject).on("response", resolve)) };
}

export async function unlessRefused(response: IncomingMessage): Promise<IncomingMessage> {
  if (response.statusCode !== 200) throw new Refused((await text(response)).trim(), { cause: response.statusCode });
  return response;
}

/** A request with no body. */
export function ask(url: string, options: RequestOptions = {}): Promise<IncomingMessage> {
  const { outgoing, response } = begin(url, { agent: false, ...options });
  outgoing.end();
  return response;
}

/** Begins a download, and waits out a restart of the server's database. */
export function download(url: string, options?: RequestOptions): Promise<IncomingMessage> {
  const isOutage = (error: unknown) => error instanceof Refused && error.cause === 503;
  return throughOutage(() => ask(url, options).then(unlessRefused), isOutage);
}

export async function postJson<Reply>(url: string, body: object, signal: AbortSignal): Promise<Reply> {
  const { outgoing, response } = begin(url, { method: "POST", agent: false, signal });
  outgoing.end(JSON.stringify(body));
  return JSON.parse(await text(await response.then(unlessRefused)));
}

import type { Readable } from "node:stream";
import { LRUCache } from "lru-cache";
import { Agent, type buildConnector, type Dispatcher, ProxyAgent, request } from "undici";
import { codeOf } from "../errors.ts";
import { type Destination, destinationOf } from "./address.ts";
import { type Network, secure, systemNetwork } from "./network.ts";
import { type ProxySettings, proxyFor } from "./proxy.ts";

export interface Outgoing {
  method: "GET" | "POST" | "PUT" | "PATCH";
  headers: Record<string, string>;
  body?: string | Buffer | Readable;
  signal: AbortSignal;
  /** What the host resolved to when it was checked. No other address is dialled, whatever the name says later. */
  addresses?: string[];
  silenceMs?: number;
}

export type Reply = Dispatcher.ResponseData;

/** Sends a request of the server's own. It never follows a redirect, which would carry a key elsewhere. */
export type Send = (url: URL, outgoing: Outgoing) => Promise<Reply>;

/** A local model may think for many minutes before its first byte. */
const SILENCE_MS = 15 * 60_000;
const CONNECT_MS = 10_000;
const MAX_REDIRECTS = 5;

export function createClient(settings: ProxySettings, network = systemNetwork): Send {
  const dispatcherFor = createDispatchers(settings, network);
  return async (url, { addresses, silenceMs = SILENCE_MS, ...outgoing }) => {
    const patience = { headersTimeout: silenceMs, bodyTimeout: silenceMs };
    return request(url, { ...outgoing, ...patience, dispatcher: dispatcherFor(url, addresses) });
  };
}

/** The connections behind `Send`, for a library that wants `fetch`: by the proxy, to checked addresses, or direct. */
export function createDispatchers(settings: ProxySettings, network: Network) {
  // One that is forgotten needs no closing: its connections end when they have been idle for a few seconds.
  const kept = new LRUCache<string, Dispatcher>({ max: 100 });
  return (url: URL, addresses?: string[]): Dispatcher => {
    const destination = destinationOf(url);
    const uri = destination && proxyFor(settings, destination, url.protocol === "https:")?.href;
    const key = uri ?? (addresses ? `${url.origin} ${addresses}` : "direct");
    const connect = destination && addresses && pinnedTo(network, destination, addresses);
    const dispatcher = kept.get(key) ?? (uri ? new ProxyAgent({ uri, proxyTunnel: false }) : new Agent({ connect }));
    kept.set(key, dispatcher);
    return dispatcher;
  };
}

function pinnedTo(network: Network, { host, port }: Destination, addresses: string[]): buildConnector.connector {
  return ({ protocol }, done) => {
    const signal = AbortSignal.timeout(CONNECT_MS);
    network
      .dial(addresses, port, signal)
      .then((plain) => (protocol === "https:" ? secure(plain, host, signal, { rejectUnauthorized: true }) : plain))
      .then(
        (socket) => done(null, socket),
        (error) => done(signal.aborted ? signal.reason : error, null),
      );
  };
}

/** Follows redirects. `ask` decides for each hop whether it may be made, and with which headers. Undefined if endless. */
export async function followRedirects(
  first: URL,
  ask: (url: URL) => Promise<Reply>,
): Promise<(Reply & { url: URL }) | undefined> {
  for (let url = first, hop = 0; hop <= MAX_REDIRECTS; hop++) {
    const reply = await ask(url);
    const { location } = reply.headers;
    if (![301, 302, 303, 307, 308].includes(reply.statusCode) || typeof location !== "string") return { ...reply, url };
    await reply.body.dump();
    url = new URL(location, url);
  }
  return undefined;
}

/** Why a connection failed, as the end of a sentence. */
export function describeFault(error: unknown): string {
  const code = codeOf(error) ?? "";
  if (code === "ENOTFOUND" || code === "EAI_AGAIN") return "its name was not found";
  if (code === "ECONNREFUSED") return "nothing is listening there";
  if (code === "ECONNRESET" || code === "EPIPE" || code === "UND_ERR_SOCKET") return "it closed the connection";
  if (/CERT|SIGNATURE/.test(code)) return `its certificate is not trusted (${code})`;
  if (code.startsWith("ERR_SSL") || code === "EPROTO") return "it does not speak HTTPS";
  if (!(error instanceof Error)) return "the connection failed";
  return /TIME(D)?OUT/i.test(code + error.name)
    ? "it did not answer in time"
    : error.message.replace(/\.$/, "") || code;
}

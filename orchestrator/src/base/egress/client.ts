import { Agent, type Dispatcher, ProxyAgent, request } from "undici";
import { codeOf } from "../errors.ts";
import { destinationOf } from "./address.ts";
import { type ProxySettings, proxyFor } from "./proxy.ts";

export interface Outgoing {
  method: "GET" | "POST";
  headers: Record<string, string>;
  body?: string | Buffer;
  signal: AbortSignal;
}

/** Sends a request of the server's own. It never follows a redirect, which would carry a key elsewhere. */
export type Send = (url: URL, outgoing: Outgoing) => Promise<Dispatcher.ResponseData>;

// A local model may think for many minutes before its first byte.
const patience = { headersTimeout: 15 * 60_000, bodyTimeout: 15 * 60_000 };

export function createClient(settings: ProxySettings): Send {
  const dispatchers = new Map<string | undefined, Dispatcher>();
  return async (url, outgoing) => {
    const destination = destinationOf(url);
    const uri = destination && proxyFor(settings, destination, url.protocol === "https:")?.href;
    const dispatcher = dispatchers.get(uri) ?? (uri ? new ProxyAgent({ uri, proxyTunnel: false }) : new Agent());
    dispatchers.set(uri, dispatcher);
    return request(url, { ...outgoing, ...patience, dispatcher });
  };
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

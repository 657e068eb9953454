import { isIP, type LookupFunction } from "node:net";
import type { FetchLike } from "@modelcontextprotocol/sdk/shared/transport.js";
import { Agent, type Dispatcher, ProxyAgent, type RequestInit, fetch as send } from "undici";
import { authorityOf, destinationOf, isPublic } from "../../base/egress/address.ts";
import { describeFault } from "../../base/egress/client.ts";
import { proxyFor } from "../../base/egress/proxy.ts";
import { UserError } from "../../base/errors.ts";
import type { Settings } from "../../base/settings/settings.ts";
import type { Network } from "../web/gateway/network.ts";

export interface Egress {
  settings: Pick<Settings, "proxy" | "privateHosts">;
  network: Pick<Network, "resolve">;
}

export const MAX_REPLY_BYTES = 16 * 1024 * 1024;
const refusal = (message: string) => new UserError("integration_unreachable", message, { status: 502 });

/** Connects only to the addresses that were checked. */
function pinnedTo(addresses: string[]): Dispatcher {
  const found = addresses.map((address) => ({ address, family: isIP(address) }));
  const lookup: LookupFunction = (_name, _options, answer) => process.nextTick(answer, null, found);
  return new Agent({ connect: { lookup, autoSelectFamily: true, rejectUnauthorized: true } });
}

function bounded(body: ReadableStream<Uint8Array>): ReadableStream<Uint8Array> {
  let size = 0;
  return body.pipeThrough(
    new TransformStream({
      transform(chunk, stream) {
        size += chunk.length;
        if (size > MAX_REPLY_BYTES) throw refusal("The reply is larger than 16 MB.");
        stream.enqueue(chunk);
      },
    }),
  );
}

/**
 * The requests made for one integration. The owner chose its host, so that may be private. The server there chooses
 * the other addresses, such as OAuth's, so those may not. Plain HTTP goes only straight to a private address.
 */
export function createFetch({ settings, network }: Egress, serverUrl: string): FetchLike {
  const chosen = destinationOf(new URL(serverUrl));
  let last: { key: string; dispatcher: Dispatcher } | undefined;

  async function dispatcherFor(url: URL): Promise<Dispatcher> {
    const destination = destinationOf(url);
    if (!destination) throw refusal("The server named an address that is not HTTP or HTTPS.");
    const { host } = destination;
    const authority = authorityOf(destination);
    const secure = url.protocol === "https:";
    const proxy = proxyFor(settings.proxy, destination, secure);
    // Behind some proxies, outside names do not resolve at all.
    const addresses = isIP(host)
      ? [host]
      : await network.resolve(host).catch((error) => (proxy ? [] : Promise.reject(error)));
    if (!secure && (proxy || addresses.some(isPublic))) {
      throw refusal(`${authority} is not reached at a private address, so it needs HTTPS.`);
    }
    const mayBePrivate = (chosen && authorityOf(chosen) === authority) || settings.privateHosts.includes(authority);
    if (!mayBePrivate && !addresses.every(isPublic)) {
      throw refusal(`The server named ${authority}, a private address. To allow it, add it to DESKHAND_PRIVATE_HOSTS.`);
    }
    const key = proxy?.href ?? addresses.join();
    if (last?.key !== key) last = { key, dispatcher: proxy ? new ProxyAgent(proxy.href) : pinnedTo(addresses) };
    return last.dispatcher;
  }

  return async (address, init) => {
    const url = new URL(address);
    try {
      const dispatcher = await dispatcherFor(url);
      const headers = Object.fromEntries(new Headers(init?.headers));
      // The SDK follows a redirect itself, and only within the origin.
      const answer = await send(url, { ...(init as RequestInit), headers, dispatcher, redirect: "manual" });
      const body = answer.body && bounded(answer.body as ReadableStream<Uint8Array>);
      return new Response(body, { status: answer.status, headers: [...answer.headers] });
    } catch (error) {
      if (error instanceof UserError) throw error;
      const cause = (error instanceof Error && error.cause) || error;
      throw refusal(`Deskhand cannot reach ${url.host}: ${describeFault(cause)}.`);
    }
  };
}

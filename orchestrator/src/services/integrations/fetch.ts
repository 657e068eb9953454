import type { FetchLike } from "@modelcontextprotocol/client";
import { type RequestInit, fetch as send } from "undici";
import { authorityOf, destinationOf, isListed, isPublic } from "../../base/egress/address.ts";
import { createDispatchers, describeFault } from "../../base/egress/client.ts";
import type { Network } from "../../base/egress/network.ts";
import { proxyFor } from "../../base/egress/proxy.ts";
import { addressesOf } from "../../base/egress/route.ts";
import { UserError } from "../../base/errors.ts";
import type { Settings } from "../../base/settings/settings.ts";

export interface Egress {
  settings: Pick<Settings, "proxy" | "privateHosts">;
  network: Network;
}

const MAX_REPLY_BYTES = 16 * 1024 * 1024;
const refusal = (message: string) => new UserError("integration_unreachable", message, { status: 502 });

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
 * The requests made for one integration. Its host may be private if an administrator chose it. The server there chooses
 * the other addresses, such as OAuth's, so those may not. Plain HTTP goes only straight to a private address.
 */
export function createFetch({ settings, network }: Egress, serverUrl: string, trusted: boolean): FetchLike {
  const chosen = destinationOf(new URL(serverUrl));
  const dispatcherFor = createDispatchers(settings.proxy, network);

  async function vet(url: URL): Promise<string[]> {
    const destination = destinationOf(url);
    if (!destination) throw refusal("The server named an address that is not HTTP or HTTPS.");

    const authority = authorityOf(destination);
    const secure = url.protocol === "https:";
    const proxy = proxyFor(settings.proxy, destination, secure);
    const addresses = await addressesOf(network, destination.host, proxy);
    if (!secure && (proxy || addresses.some(isPublic))) {
      throw refusal(`${authority} is not reached at a private address, so it needs HTTPS.`);
    }
    const isChosen = chosen && authorityOf(chosen) === authority;
    const mayBePrivate = (isChosen && trusted) || isListed(settings.privateHosts, destination);
    if (!mayBePrivate && !addresses.every(isPublic)) {
      if (isChosen) {
        const message = `${authority} is a private address, which only an administrator may connect.`;
        throw new UserError("address_refused", message, { status: 403 });
      }
      throw refusal(`The server named ${authority}, a private address. To allow it, add it to DESKHAND_PRIVATE_HOSTS.`);
    }
    return addresses;
  }

  return async (address, init) => {
    const url = new URL(address);
    try {
      const dispatcher = dispatcherFor(url, await vet(url));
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

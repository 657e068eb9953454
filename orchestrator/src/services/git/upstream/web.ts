import { isIP } from "node:net";
import type { Readable } from "node:stream";
import { authorityOf, type Destination, destinationOf, isListed, isPublic } from "../../../base/egress/address.ts";
import { createClient, describeFault, followRedirects, type Reply } from "../../../base/egress/client.ts";
import type { Network } from "../../../base/egress/network.ts";
import { proxyFor } from "../../../base/egress/proxy.ts";
import { addressesOf } from "../../../base/egress/route.ts";
import type { Settings } from "../../../base/settings/settings.ts";
import { UpstreamError } from "./failures.ts";

export interface WebRequest {
  method: "GET" | "POST" | "PUT";
  headers?: Record<string, string>;
  body?: string | (() => Readable);
  /** The origin of an attached repository, which may be private. */
  trusted?: string | undefined;
}

/** HTTP to addresses that a repository, or its host, gave. */
export interface Web {
  /** Refuses a private address. Returns what the host resolved to, for the caller to pin; nothing if none is needed. */
  vet(url: URL): Promise<string[]>;
  /** The same for a connection that no proxy carries. */
  vetDirect(destination: Destination): Promise<string[]>;
  /** Follows redirects, vetting each. Headers go to the first origin only. */
  send(url: URL, request: WebRequest): Promise<Reply & { url: URL }>;
}

const SILENCE_MS = 5 * 60_000;

const refuse = (message: string) => new UpstreamError("refused", "address_refused", message);
const unreachable = (message: string) => new UpstreamError("unreachable", "repository_unreachable", message);

export function createWeb(
  { privateHosts, proxy }: Pick<Settings, "privateHosts" | "proxy">,
  network: Network,
  signal: AbortSignal,
): Web {
  const send = createClient(proxy, network);

  async function vet(url: URL): Promise<string[]> {
    const destination = destinationOf(url);
    if (!destination) throw refuse(`${url.protocol}//${url.host} is not a web address.`);
    return check(destination, proxyFor(proxy, destination, url.protocol === "https:") !== undefined);
  }

  async function check(destination: Destination, byProxy: boolean): Promise<string[]> {
    if (isListed(privateHosts, destination)) return [];
    const { host } = destination;
    const found = await addressesOf(network, host).catch(() => []);
    if (!found.every(isPublic)) {
      const remedy = "An administrator can attach the repository to the project, or add it to DESKHAND_PRIVATE_HOSTS.";
      throw refuse(`${authorityOf(destination)} is a private address. ${remedy}`);
    }
    // Behind a proxy, outside names often resolve only there.
    if (found.length === 0 && !byProxy) throw unreachable(`The host ${host} is not known.`);
    return isIP(host) ? [] : found;
  }

  return {
    vet,
    vetDirect: (destination) => check(destination, false),
    async send(first, { method, headers = {}, body, trusted }) {
      const harmless = Object.fromEntries(
        Object.entries(headers).filter(([name]) => /^(accept|content-\w+)$/i.test(name)),
      );
      const reply = await followRedirects(first, async (url) => {
        const pinned = url.origin === trusted ? [] : await vet(url);
        return send(url, {
          method,
          headers: { "user-agent": "git/deskhand", ...(url.origin === first.origin ? headers : harmless) },
          body: typeof body === "function" ? body() : body,
          addresses: pinned.length > 0 ? pinned : undefined,
          silenceMs: SILENCE_MS,
          signal,
        }).catch((error: unknown) => {
          throw unreachable(`Could not reach ${url.host}: ${describeFault(error)}.`);
        });
      });
      if (!reply) throw refuse(`${first.host} redirects too many times.`);
      return reply;
    },
  };
}

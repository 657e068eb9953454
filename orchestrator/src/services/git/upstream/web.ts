import type { LookupAddress } from "node:dns";
import { isIP, type LookupFunction } from "node:net";
import type { Readable } from "node:stream";
import { Agent, type Dispatcher, ProxyAgent, request } from "undici";
import { authorityOf, type Destination, destinationOf, isPublic, readAuthority } from "../../../base/egress/address.ts";
import { describeFault } from "../../../base/egress/client.ts";
import { proxyFor } from "../../../base/egress/proxy.ts";
import type { Settings } from "../../../base/settings/settings.ts";
import { UpstreamError } from "./failures.ts";

export type Resolver = (host: string) => Promise<LookupAddress[]>;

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
  /** Follows redirects, vetting each. Headers go to the first origin only. */
  send(url: URL, request: WebRequest): Promise<Dispatcher.ResponseData & { url: URL }>;
  close(): Promise<void>;
}

const MAX_REDIRECTS = 5;

export const portOf = (url: URL): string => url.port || (url.protocol === "https:" ? "443" : "80");

export function createWeb(
  { privateHosts, proxy }: Pick<Settings, "privateHosts" | "proxy">,
  resolve: Resolver,
  signal: AbortSignal,
): Web {
  const listed = privateHosts.map(readAuthority);
  const isListed = ({ host, port }: Destination) => listed.some((entry) => entry?.host === host && entry.port === port);
  const refuse = (message: string) => new UpstreamError("refused", "address_refused", message);
  const refusePrivate = (host: string) =>
    refuse(`${host} is a private address. Attach the repository to the project, or add it to DESKHAND_PRIVATE_HOSTS.`);

  // Checked again as it connects, since a name may resolve differently the second time.
  const lookup: LookupFunction = (host, options, callback) => {
    resolve(host).then(
      (found) => {
        const [first] = found;
        if (!first || !found.every(({ address }) => isPublic(address))) callback(refusePrivate(host), []);
        else if (options.all) callback(null, found);
        else callback(null, first.address, first.family);
      },
      (error) => callback(error, []),
    );
  };
  const open = new Agent();
  const guarded = new Agent({ connect: { lookup } });
  const proxies = new Map<string, Dispatcher>();

  function destinationFor(url: URL): Destination {
    const destination = destinationOf(url);
    if (!destination) throw refuse(`${url.protocol}//${url.host} is not a web address.`);
    return destination;
  }

  function dispatcherFor(url: URL, isTrusted: boolean): Dispatcher {
    const destination = destinationFor(url);
    const uri = proxyFor(proxy, destination, url.protocol === "https:")?.href;
    if (!uri) return isTrusted || isListed(destination) ? open : guarded;
    const dispatcher = proxies.get(uri) ?? new ProxyAgent({ uri, proxyTunnel: false });
    proxies.set(uri, dispatcher);
    return dispatcher;
  }

  async function vet(url: URL): Promise<string[]> {
    const destination = destinationFor(url);
    if (isListed(destination)) return [];
    const { host } = destination;
    const found = isIP(host) ? [host] : (await resolve(host).catch(() => [])).map(({ address }) => address);
    if (!found.every(isPublic)) throw refusePrivate(authorityOf(destination));
    // Behind a proxy, outside names often resolve only there.
    if (found.length === 0 && !proxyFor(proxy, destination, url.protocol === "https:")) {
      throw new UpstreamError("unreachable", "repository_unreachable", `The host ${host} is not known.`);
    }
    return isIP(host) ? [] : found;
  }

  return {
    vet,
    async send(first, { method, headers = {}, body, trusted }) {
      let url = first;
      for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
        if (url.origin !== trusted) await vet(url);
        const harmless = Object.entries(headers).filter(([name]) => /^(accept|content-\w+)$/i.test(name));
        const response = await request(url, {
          method,
          headers: {
            "user-agent": "git/deskhand",
            ...(url.origin === first.origin ? headers : Object.fromEntries(harmless)),
          },
          body: typeof body === "function" ? body() : (body ?? null),
          dispatcher: dispatcherFor(url, url.origin === trusted),
          signal,
        }).catch((error: unknown) => {
          if (error instanceof UpstreamError) throw error;
          const message = `Could not reach ${url.host}: ${describeFault(error)}.`;
          throw new UpstreamError("unreachable", "repository_unreachable", message);
        });
        const { location } = response.headers;
        if (![301, 302, 303, 307, 308].includes(response.statusCode) || typeof location !== "string") {
          return { ...response, url };
        }
        await response.body.dump();
        url = new URL(location, url);
      }
      throw refuse(`${first.host} redirects too many times.`);
    },
    async close() {
      await Promise.all([open, guarded, ...proxies.values()].map((dispatcher) => dispatcher.destroy()));
    },
  };
}

import { authorityOf, type Destination, destinationOf, isPublic } from "../../base/egress/address.ts";
import { createClient, describeFault } from "../../base/egress/client.ts";
import { type Network, systemNetwork } from "../../base/egress/network.ts";
import { proxyFor } from "../../base/egress/proxy.ts";
import { findRoute } from "../../base/egress/route.ts";
import { UserError } from "../../base/errors.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { mayBePrivate } from "../../services/web/network/allowlist.ts";
import { judge, type Policy } from "../../services/web/network/policy.ts";

/** How one try went. `problem` is a sentence, and null if the receiver took it. */
export interface Attempt {
  status: number | null;
  problem: string | null;
}

/** Requests to addresses that people name. They may go where a sandbox with an open network may. */
export interface Poster {
  /** Refuses what could not be sent to. A name that is not found passes, since it may be there later. */
  check(address: string): Promise<URL>;
  /** Checks the address again, follows no redirect, keeps nothing of the reply but its status, and never rejects. */
  post(address: string, headers: Record<string, string>, body: string | Buffer): Promise<Attempt>;
}

const PATIENCE_MS = 15_000;

const refusal = (message: string) => new UserError("bad_address", message);

function read(address: string): { url: URL; destination: Destination } {
  const url = URL.parse(address);
  const destination = url && destinationOf(url);
  if (!url || !destination) throw refusal("Give a whole address that starts with https:// or http://.");
  if (url.username || url.password) {
    throw refusal("An address cannot hold a user name or password. Put a secret in its path or query instead.");
  }
  return { url, destination };
}

export function createPoster(
  { privateHosts, proxy }: Pick<Settings, "privateHosts" | "proxy">,
  network: Network = systemNetwork,
): Poster {
  const send = createClient(proxy, network);
  const policy: Policy = {
    ...{ networkMode: "open", privateHosts },
    ...{ allowRegistries: false, registries: [], allowedHosts: [], decisions: [] },
  };

  async function vet({ url, destination }: ReturnType<typeof read>): Promise<string[]> {
    const verdict = judge(policy, destination);
    if (verdict.do === "refuse" && verdict.why === "not_web") {
      throw refusal(`Port ${destination.port} belongs to another protocol than HTTP. Use another port.`);
    }
    const permitted = (address: string) => isPublic(address) || mayBePrivate(policy, destination, address);
    const via = proxyFor(proxy, destination, url.protocol === "https:");
    const route = await findRoute(network, destination, via, permitted);
    if (route) return route.addresses;
    throw refusal(`${authorityOf(destination)} is a private address. To allow it, add it to DESKHAND_PRIVATE_HOSTS.`);
  }

  return {
    async check(address) {
      const place = read(address);
      await vet(place).catch((error: unknown) => {
        if (error instanceof UserError) throw error;
      });
      return place.url;
    },
    async post(address, headers, body) {
      try {
        const place = read(address);
        const reply = await send(place.url, {
          ...{ method: "POST", body, headers: { "user-agent": "Deskhand", ...headers } },
          ...{ addresses: await vet(place), signal: AbortSignal.timeout(PATIENCE_MS) },
        });
        await reply.body.dump().catch(() => {});
        const status = reply.statusCode;
        const redirect = status < 400 ? ", a redirect, which is not followed" : "";
        return { status, problem: status < 300 ? null : `The receiver answered ${status}${redirect}.` };
      } catch (error) {
        if (error instanceof UserError) return { status: null, problem: error.message };
        return { status: null, problem: `The receiver was not reached: ${describeFault(error)}.` };
      }
    },
  };
}

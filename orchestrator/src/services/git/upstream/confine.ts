import { isIPv4 } from "node:net";
import { canonicalHost, destinationOf } from "../../../base/egress/address.ts";
import { UserError } from "../../../base/errors.ts";
import type { Confinement } from "./access.ts";
import { refusedCredential } from "./failures.ts";
import type { Remote } from "./upstream.ts";
import type { Web } from "./web.ts";

/**
 * Checks an address that no administrator has vouched for, and holds git to what was checked.
 * It is asked before every contact, since a name can come to resolve to something else.
 */
export async function confine(web: Pick<Web, "vet" | "vetDirect">, remote: Remote): Promise<Confinement> {
  const { address, credential } = remote;
  if (address.kind === "http") {
    const url = new URL(address.url);
    const pinned = (await web.vet(url)).map((ip) => (ip.includes(":") ? `[${ip}]` : ip));
    // Releases of curl differ on whether a name's final dot counts.
    const names = pinned.length > 0 ? new Set([url.hostname, url.hostname.replace(/\.$/, "")]) : [];
    const pins = [...names].map((name) => `${name}:${destinationOf(url)?.port}:${pinned.join(",")}`);
    const config: Confinement["config"] = [["http.followRedirects", "false"]];
    return { config: config.concat(pins.map((pin) => ["http.curloptResolve", pin])), ssh: [] };
  }
  const host = address.host && canonicalHost(address.host);
  if (!host)
    throw new UserError("address_refused", `Only an administrator may attach ${address.url}.`, { status: 403 });
  // With no key of its own, ssh would offer the server user's.
  if (!credential) throw refusedCredential(remote);
  const port = Number((address.url.startsWith("ssh://") && new URL(address.url).port) || 22);
  const found = await web.vetDirect({ host, port });
  const ssh = [
    `HostName=${found.find(isIPv4) ?? found[0] ?? host}`,
    `Port=${port}`,
    `HostKeyAlias=${port === 22 ? host : `[${host}]:${port}`}`,
    "PreferredAuthentications=publickey",
  ];
  return { config: [], ssh };
}

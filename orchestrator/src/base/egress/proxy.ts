import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { UserError } from "../errors.ts";
import type { Settings } from "../settings/settings.ts";
import { type Destination, isLoopback, readAuthority } from "./address.ts";

export type ProxySettings = Settings["proxy"];

/** The server's own proxy for a destination, or undefined to go direct. */
export function proxyFor(settings: ProxySettings, destination: Destination, secure: boolean): URL | undefined {
  const address = secure ? settings.https : settings.http;
  // A proxy's loopback is another machine's.
  if (!address || isLoopback(destination.host)) return undefined;
  if ((settings.none ?? "").split(/[\s,]+/).some((entry) => exempts(entry, destination))) return undefined;
  const url = URL.parse(address.includes("://") ? address : `http://${address}`);
  if (url && /^https?:$/.test(url.protocol)) return url;
  const name = secure ? "HTTPS_PROXY" : "HTTP_PROXY";
  throw new UserError("bad_setting", `The server's ${name} is not an http or https address. Correct it, and restart.`);
}

function exempts(entry: string, { host, port }: Destination): boolean {
  if (entry === "*") return true;
  if (ipaddr.isValidCIDR(entry)) {
    const range = ipaddr.parseCIDR(entry);
    return isIP(host) === (range[0].kind() === "ipv4" ? 4 : 6) && ipaddr.parse(host).match(range);
  }
  const exempt = readAuthority(entry.replace(/^\*?\./, ""));
  return !!exempt && (exempt.port ?? port) === port && (host === exempt.host || host.endsWith(`.${exempt.host}`));
}

export function proxyHeaders({ username, password }: URL): Record<string, string> {
  if (!username && !password) return {};
  const pair = `${decodeURIComponent(username)}:${decodeURIComponent(password)}`;
  return { "proxy-authorization": `Basic ${Buffer.from(pair).toString("base64")}` };
}

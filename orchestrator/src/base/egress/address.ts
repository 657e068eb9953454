import { isIP } from "node:net";
import ipaddr from "ipaddr.js";

/** `host` is canonical: lower case, ASCII, no final dot, and an address in its one usual spelling, unbracketed. */
export interface Destination {
  host: string;
  port: number;
}

const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");
const NAT64 = ipaddr.parseCIDR("64:ff9b::/96");

/** The URL parser reads `0x7f.1`, `2130706433` and `ＥＸＡＭＰＬＥ.com` as a resolver would. */
export function canonicalHost(text: string): string | undefined {
  if (/[\s/\\@?#]/.test(text)) return undefined;
  const name = isIP(text) === 6 ? `[${text}]` : text;
  const host = URL.parse(`http://${name}:1`)?.hostname.replace(/\.$/, "");
  if (host?.startsWith("[")) return ipaddr.process(host.slice(1, -1)).toString();
  return host && host.length <= 253 && /^[\w-]+(\.[\w-]+)*$/.test(host) ? host : undefined;
}

/** Reads `host`, `host:port` or `[address]:port`. */
export function readAuthority(text: string): { host: string; port: number | undefined } | undefined {
  const [, name = text, digits] = isIP(text) ? [] : (/^(.*):(\d{1,5})$/.exec(text) ?? []);
  const host = canonicalHost(name);
  const port = digits === undefined ? undefined : Number(digits);
  return host && port !== 0 && (port ?? 0) <= 65_535 ? { host, port } : undefined;
}

export function destinationOf(url: URL): Destination | undefined {
  const host = canonicalHost(url.hostname);
  const port = Number(url.port || (url.protocol === "https:" ? 443 : 80));
  return host && port > 0 && /^https?:$/.test(url.protocol) ? { host, port } : undefined;
}

export function authorityOf({ host, port }: Destination): string {
  return `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;
}

/** Whether an address is an ordinary one on the internet. Whatever cannot be read is not. */
export function isPublic(address: string): boolean {
  if (!isIP(address) || !ipaddr.isValid(address)) return false;
  const parsed = ipaddr.process(address);
  if (parsed instanceof ipaddr.IPv4) return parsed.range() === "unicast";
  // A network with only IPv6 reaches every IPv4 host through this prefix.
  if (parsed.match(NAT64)) return new ipaddr.IPv4(parsed.toByteArray().slice(12)).range() === "unicast";
  return parsed.match(GLOBAL_IPV6) && parsed.range() === "unicast";
}

export function isLoopback(host: string): boolean {
  return isIP(host) ? ipaddr.process(host).range() === "loopback" : host === "localhost";
}

/** Whether one of the `host:port` entries names the destination. */
export function isListed(entries: string[], { host, port }: Destination): boolean {
  return entries.map(readAuthority).some((entry) => entry?.host === host && entry.port === port);
}

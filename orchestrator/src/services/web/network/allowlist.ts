import { isIP } from "node:net";
import { authorityOf, type Destination, isListed, readAuthority } from "../../../base/egress/address.ts";

/** The private addresses that are not out of bounds. Neither list allows anything by itself. */
export interface Rules {
  /** The server's own package registries. */
  registries: Destination[];
  /** The operator's `host:port` pairs. */
  privateHosts: string[];
}

export interface HostEntry {
  host: string;
  port?: number;
  wildcard: boolean;
}

const isWebPort = (port: number): boolean => port === 80 || port === 443;

/** A destination as a person would write it in a list of hosts. */
export function labelOf({ host, port }: Destination): string {
  return writeAllowedHost({ host, port: isWebPort(port) ? undefined : port, wildcard: false });
}

/** One entry of a list of hosts (`host`, `host:port` or `*.domain`), or `undefined` if it names no host. */
export function readAllowedHost(entry: string): HostEntry | undefined {
  // People paste whole addresses.
  const text = entry.trim().replace(/^https?:\/\/([^/?#]*).*/i, "$1");
  const wildcard = text.startsWith("*.");
  const authority = readAuthority(wildcard ? text.slice(2) : text);
  return authority && !(wildcard && isIP(authority.host)) ? { ...authority, wildcard } : undefined;
}

/** The one spelling of an entry. */
export function writeAllowedHost({ host, port, wildcard }: HostEntry): string {
  return (wildcard ? "*." : "") + (port === undefined ? host : authorityOf({ host, port }));
}

/** Judged by name alone, since even a look-up would tell the world something. */
export function covers(entry: string, destination: Destination, portIsImplied: boolean): boolean {
  const listed = readAllowedHost(entry);
  if (!listed || !(listed.port === undefined ? portIsImplied : listed.port === destination.port)) return false;
  return listed.wildcard ? destination.host.endsWith(`.${listed.host}`) : destination.host === listed.host;
}

/** Whether an entry that names no port allows this one. */
export function isUsualPort(rules: Rules, destination: Destination): boolean {
  return isWebPort(destination.port) || isListed(rules.privateHosts, destination);
}

export function isRegistry({ registries }: Rules, { host, port }: Destination): boolean {
  return registries.some((registry) => registry.host === host && registry.port === port);
}

/** Whether an allowed destination may be reached at `address`, which is not public. */
export function mayBePrivate(rules: Rules, destination: Destination, address: string): boolean {
  return (
    isRegistry(rules, destination) ||
    isListed(rules.privateHosts, destination) ||
    isListed(rules.privateHosts, { host: readAuthority(address)?.host ?? address, port: destination.port })
  );
}

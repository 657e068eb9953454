import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import { UserError } from "../../base/errors.ts";

export interface Addresses {
  /** `DESKHAND_URL`. */
  publicUrl: string | undefined;
  /** The machine's own names, when the server listens on more than loopback. */
  names: string[];
}

/**
 * A name that someone else controls can be made to resolve to this server (DNS rebinding); a bare address cannot.
 * The port is not checked, so any forwarded one works.
 */
export function isOurHost(host: string | undefined, { publicUrl, names }: Addresses): boolean {
  const name = host && /^[\w.:[\]-]+$/.test(host) ? URL.parse(`http://${host}`)?.hostname : undefined;
  if (!name) return false;
  if (name === "localhost" || isIP(name.replace(/^\[|\]$/g, ""))) return true;
  return names.includes(name) || (publicUrl !== undefined && name === new URL(publicUrl).hostname);
}

/** A browser names the page that made the request. It must be one of ours, down to the port. */
export function isOurOrigin(origin: string | undefined, host: string | undefined, { publicUrl }: Addresses): boolean {
  if (origin === undefined) return true;
  const from = URL.parse(origin);
  if (!from || !/^https?:$/.test(from.protocol)) return false;
  return from.host === host?.toLowerCase() || (publicUrl !== undefined && from.origin === new URL(publicUrl).origin);
}

/** Each proxy adds the address that it saw, so only the last `proxyHops` of the header were not written by the caller. */
export function addressOf({ headers, socket }: IncomingMessage, proxyHops: number): string | null {
  const forwarded = proxyHops > 0 ? String(headers["x-forwarded-for"]).split(",").at(-proxyHops)?.trim() : undefined;
  const address = forwarded && isIP(forwarded) ? forwarded : socket.remoteAddress;
  return address?.replace(/^::ffff:(?=\d+\.)/, "") ?? null;
}

export function assertOurs({ host, origin }: IncomingMessage["headers"], addresses: Addresses): void {
  if (!isOurHost(host, addresses)) {
    const message = "This server does not go by that name. Set DESKHAND_URL to the address that you use.";
    throw new UserError("wrong_host", message, { status: 403 });
  }
  if (!isOurOrigin(origin, host, addresses)) {
    const message = "Requests from other sites are refused. Behind a proxy, set DESKHAND_URL to its address.";
    throw new UserError("wrong_origin", message, { status: 403 });
  }
}

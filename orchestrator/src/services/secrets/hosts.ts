import { isIP } from "node:net";
import { authorityOf, type Destination, destinationOf, isPublic } from "../../base/egress/address.ts";
import { UserError } from "../../base/errors.ts";

/** One spelling for each place that a secret can be sent to, so that places compare as text. */
export function spellHost(destination: Destination, secure: boolean): string {
  const authority = authorityOf(destination);
  return secure ? authority.replace(/:443$/, "") : `http://${authority.replace(/:80$/, "")}`;
}

/** Reads a host as a person writes it. People paste whole addresses, so a path is dropped. */
export function readHost(entry: string): string {
  const refuse = (why: string) => new UserError("bad_host", `${JSON.stringify(entry)} ${why}`);
  if (entry.includes("@")) throw new UserError("bad_host", "Give the host alone, without a user name or password.");
  if (entry.includes("*")) throw refuse("has a wildcard. Name each host that may receive the secret.");
  const url = /\s/.test(entry) ? null : URL.parse(entry.includes("://") ? entry : `https://${entry}`);
  const destination = url && destinationOf(url);
  if (!destination) throw refuse("is not a host. Write it like api.example.com or example.com:8443.");
  const secure = url.protocol === "https:";
  if (!secure && isIP(destination.host) && isPublic(destination.host)) {
    throw refuse("is a public address, to which a secret goes only over HTTPS.");
  }
  return spellHost(destination, secure);
}

import { normalizeText } from "@deskhand/protocol";
import { UserError } from "../../../../base/errors.ts";
import type { Vault } from "../../../../base/vault.ts";
import type { Kind } from "./kinds.ts";

/** In the clear, or sealed as a row holds them. Header names are in lower case. */
export interface Credentials {
  key: string | null;
  headers: Record<string, string>;
}

const HEADER = /^([\w!$%&'*+.^`|~-]+)[ \t]*:[ \t]*(.*)$/s;
const OF_THE_CONNECTION =
  /^(host|connection|keep-alive|proxy-(connection|authenticate|authorization)|te|trailer|transfer-encoding|upgrade|expect|content-(length|type|encoding)|accept-encoding)$/;

export function readKey(given: string | undefined): string | null {
  const key = given?.replace(/^Bearer\s+/i, "") || null;
  if (key && !/^[!-~]+$/.test(key)) {
    throw new UserError("bad_provider_key", "The key has a space or an unusual character in it. Copy it again.");
  }
  return key;
}

/** Reads lines of "Name: value". An error gives a line's number and not its text, which may be a secret. */
export function readHeaders(text: string, ofTheKey: string[]): Record<string, string> {
  const headers = new Map<string, string>();
  for (const [index, line] of normalizeText(text).split("\n").entries()) {
    if (/^\s*(#|$)/.test(line)) continue;
    const refuse = (why: string) => new UserError("bad_provider_header", `Line ${index + 1} of the headers ${why}.`);
    const [, given, value = ""] = HEADER.exec(line.trim()) ?? [];
    const name = given?.toLowerCase();
    if (!name) throw refuse('is not of the form "Name: value"');
    if (OF_THE_CONNECTION.test(name)) throw refuse(`sets ${name}, which belongs to the connection. Take it out`);
    if (ofTheKey.includes(name)) throw refuse(`sets ${name}, which carries the key. Give one or the other`);
    if (headers.has(name)) throw refuse("repeats an earlier name. Put the values on one line, with commas between");
    if (!value) throw refuse("has no value");
    if (!/^[\t -~]+$/.test(value)) throw refuse("has a character that is not plain ASCII. Copy it again");
    headers.set(name, value);
  }
  return Object.fromEntries(headers);
}

/** The names of the headers in which this kind sends a key. */
export function keyHeaders(kind: Kind, key: string | null): string[] {
  return Object.keys(kind.headers(key)).filter((name) => !(name in kind.headers(null)));
}

export function secretsOf({ key, headers }: Credentials): string[] {
  // A provider may echo a token without the word before it.
  const values = Object.values(headers).flatMap((value) => [value, value.replace(/^(Bearer|Basic|Token)\s+/i, "")]);
  return [...new Set([...(key ? [key] : []), ...values])];
}

function convert({ key, headers }: Credentials, each: (secret: string) => string): Credentials {
  const converted = Object.entries(headers).map(([name, value]) => [name, each(value)]);
  return { key: key && each(key), headers: Object.fromEntries(converted) };
}

export const sealCredentials = (vault: Vault, clear: Credentials) => convert(clear, (secret) => vault.seal(secret));
export const openCredentials = (vault: Vault, sealed: Credentials) => convert(sealed, (secret) => vault.open(secret));

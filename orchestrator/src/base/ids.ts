import { randomBytes } from "node:crypto";

const ALPHABET = "abcdefghjkmnpqrstvwxyz0123456789";

/** 60 random bits, short enough to type and safe in a URL, a file name or a container's name. */
export function newId(): string {
  return Array.from(randomBytes(12), (byte) => ALPHABET[byte % ALPHABET.length]).join("");
}

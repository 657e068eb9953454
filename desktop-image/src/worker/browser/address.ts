import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

/** Reads what someone would type into an address bar: an address, a host, or a file's path. */
export function toAddress(typed: string, directory: string, exists: (path: string) => boolean = existsSync): string {
  const text = typed.trim();
  if (/^([a-z][a-z0-9+.-]*:\/\/|about:|data:)/i.test(text)) return text;
  const path = resolve(directory, text);
  if (/^\.{0,2}\//.test(text) || exists(path)) return pathToFileURL(path).href;
  return /^(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\])([:/]|$)/.test(text) ? `http://${text}` : `https://${text}`;
}

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

export const isLocal = (host: string): boolean => /^((.*\.)?localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\])$/.test(host);

export const toPath = (typed: string, directory: string): string =>
  resolve(directory, typed.trim().replace(/^~(?=\/)/, homedir()));

/** Reads what someone would type into an address bar: an address, a host, or a file's path. */
export function toAddress(typed: string, directory: string, exists: (path: string) => boolean = existsSync): string {
  const text = typed.trim();
  if (/^([a-z][a-z0-9+.-]*:\/\/|about:|data:)/i.test(text)) return text;
  const fileAt = (path: string) => pathToFileURL(toPath(path, directory)).href;
  if (exists(toPath(text, directory))) return fileAt(text);
  const [name = ""] = text.split(/[?#]/, 1);
  const [host = ""] = name.split(/:\d+(?=\/|$)|\//, 1);
  if (isLocal(host)) return `http://${text}`;
  // A missing file that is taken for a host would have a person asked to allow it.
  const isFile = /^(~|\.{0,2})$|\.html?$/.test(host) || (/^[^.:]+\//.test(name) && /\.html?$/.test(name));
  return isFile || exists(toPath(name, directory)) ? fileAt(name) + text.slice(name.length) : `https://${text}`;
}

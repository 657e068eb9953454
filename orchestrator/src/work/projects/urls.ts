import { existsSync } from "node:fs";
import { resolve } from "node:path";

export function isHttp(url: string): boolean {
  return /^https?:\/\//i.test(url);
}

/** Git's own rule: an address has a colon before its first slash, and anything else is a path. */
export function isPath(url: string): boolean {
  return !/^[^/]*:/.test(url);
}

/** Makes a relative path absolute. `github.com/acme/app` is left to be refused as an address that lacks its scheme. */
export function resolveUrl(url: string, folder: string | undefined): string {
  if (!folder || url === "" || !isPath(url) || url.startsWith("~/")) return url;
  const path = resolve(folder, url);
  return url.startsWith(".") || existsSync(path) ? path : url;
}

import type { IncomingHttpHeaders } from "node:http";

interface Swap {
  placeholder: string;
  value: string;
}

export interface Head {
  /** The path and query. */
  target: string;
  headers: IncomingHttpHeaders;
}

/**
 * Puts values in place of their placeholders in the headers, inside Basic credentials and in the query.
 * Not in the path or the body, which a host is apt to store and show again in a form that no mask knows.
 */
export function substitute<S extends Swap>({ target, headers }: Head, secrets: S[]): Head & { used: S[] } {
  const used = new Set<S>();
  const swap = (text: string, spell = (value: string) => value) =>
    secrets.reduce(
      (swapped, secret) =>
        swapped.replaceAll(secret.placeholder, () => {
          used.add(secret);
          return spell(secret.value);
        }),
      text,
    );

  function inHeader(name: string, text: string): string {
    const [, scheme, encoded = ""] = (name === "authorization" && /^(Basic +)(\S+)$/i.exec(text)) || [];
    const pair = Buffer.from(encoded, "base64").toString("latin1");
    const swapped = swap(pair);
    return swapped === pair ? swap(text) : scheme + Buffer.from(swapped, "latin1").toString("base64");
  }

  const swappedHeaders = Object.entries(headers).map(([name, value = ""]) => [
    name,
    Array.isArray(value) ? value.map((text) => inHeader(name, text)) : inHeader(name, value),
  ]);
  return {
    target: target.replace(/\?.*/s, (query) => swap(query, encodeURIComponent)),
    headers: Object.fromEntries(swappedHeaders),
    used: [...used],
  };
}

import { MAX_ITEMS } from "./client.ts";

/**
 * Reads numbered pages until one says that it is the last. Pages are asked for by number, because the addresses in
 * `Link` name the host as the forge knows itself, which behind a proxy is not how it is reached.
 */
export async function readPages<T>(
  read: (page: number) => Promise<{ items: T[]; more: boolean }>,
): Promise<{ items: T[]; more: boolean }> {
  const all: T[] = [];
  for (let page = 1; ; page++) {
    const { items, more } = await read(page);
    all.push(...items);
    if (!more || items.length === 0) return { items: all, more: false };
    if (all.length >= MAX_ITEMS) return { items: all, more: true };
  }
}

export const hasNext = (link: string | null | undefined): boolean => /rel="next"/.test(link ?? "");

export type Page = { page: number; per_page: number };

/** The same, for a client that gives each page's data with its headers. */
export function readLinkedPages<D, T>(
  read: (page: Page) => Promise<{ data: D; headers: { link?: string } }>,
  pick: (data: D) => T[],
): Promise<{ items: T[]; more: boolean }> {
  return readPages(async (page) => {
    const { data, headers } = await read({ page, per_page: 100 });
    return { items: pick(data), more: hasNext(headers.link) };
  });
}

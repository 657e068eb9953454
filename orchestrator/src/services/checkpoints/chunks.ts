import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import pRetry from "p-retry";
import { notFound } from "../../base/errors.ts";
import { inParallel } from "../../base/in-parallel.ts";
import { applyDelta, deltaOf } from "./delta.ts";
import { BLOCK_BYTES, CHUNKS, DELTAS, type Shelf } from "./shelf.ts";

export const hashOf = (data: Buffer): string => createHash("sha256").update(data).digest("hex");
export const chunkPath = (hash: string): string => `${CHUNKS}/${hash}`;
const deltaPath = (hash: string, base: string) => `${DELTAS}/${hash}.${base}`;

const REMEMBERED = 8;
/** A chunk stays whole unless its delta is at most this share of it. */
const WORTHWHILE = 0.75;

/** From each chunk that is stored as a delta to the chunk that it is made of. */
async function basesIn(shelf: Shelf): Promise<Map<string, string>> {
  const pairs = (await shelf.names(DELTAS)).map((name) => name.split("."));
  return new Map(pairs.map(([hash = "", base = ""]) => [hash, base]));
}

/** Reads chunks, whole or not. Versions of one file are read fastest from the newest to the oldest. */
export function createChunkReader(shelf: Shelf): (hash: string) => Promise<Buffer> {
  const rebuilt = new LRUCache<string, Buffer>({ max: REMEMBERED });
  let listed: Promise<Map<string, string>> | undefined;

  async function rebuild(hash: string): Promise<Buffer> {
    listed ??= basesIn(shelf);
    const bases = await listed;
    const read = async (path: string) => (await shelf.read(path)) ?? Promise.reject(notFound("chunk", hash));
    const chain: string[] = [];
    let at = hash;
    for (let base = bases.get(at); base && !rebuilt.has(at) && chain.length < bases.size; base = bases.get(at)) {
      chain.unshift(deltaPath(at, base));
      at = base;
    }
    let data = rebuilt.get(at) ?? (await read(chunkPath(at)));
    const deltas: Buffer[] = [];
    await inParallel([...chain.entries()], async ([index, path]) => {
      deltas[index] = await read(path);
    });
    for (const delta of deltas) data = await applyDelta(data, delta);
    if (hashOf(data) !== hash) throw new Error(`Chunk ${hash} of a kept checkpoint is damaged`);
    rebuilt.set(hash, data);
    return data;
  }

  // Pruning may have turned more chunks into deltas since they were listed.
  const onFailedAttempt = () => {
    listed = undefined;
  };
  return async (hash) =>
    rebuilt.get(hash) ??
    (await shelf.read(chunkPath(hash))) ??
    pRetry(() => rebuild(hash), { retries: 2, minTimeout: 0, onFailedAttempt });
}

export interface Wanted {
  /** What the newest checkpoint names, which stays whole. */
  newest: Set<string>;
  /** The same, with what the one before it names. */
  live: Set<string>;
  /** What the kept ones name. */
  past: Set<string>;
  /** From a chunk to the one that took its place, oldest first. Those that are dealt with are taken out. */
  successors: Map<string, string>;
}

/**
 * Removes what is not wanted, and turns old versions into deltas from their successors. Nothing rests on an older
 * chunk, so the oldest can always go. Returns how many bytes only the past takes.
 */
export async function sweepChunks(shelf: Shelf, { newest, live, past, successors }: Wanted): Promise<number> {
  const [whole, bases] = await Promise.all([shelf.sizes(CHUNKS), basesIn(shelf)]);
  const needed = new Set([...live, ...past]);
  for (const hash of needed) if (!whole.has(hash)) needed.add(bases.get(hash) ?? hash);
  for (const [hash, base] of bases) if (whole.has(hash) || !needed.has(hash)) await shelf.remove(deltaPath(hash, base));

  async function remove(hash: string): Promise<void> {
    await shelf.remove(chunkPath(hash));
    whole.delete(hash);
  }
  for (const hash of whole.keys()) if (!needed.has(hash)) await remove(hash);

  for (const [hash, base] of successors) {
    if (newest.has(hash)) continue;
    successors.delete(hash);
    // A base that is whole cannot lead back to this chunk.
    if ((whole.get(hash) ?? 0) <= BLOCK_BYTES || !whole.has(base)) continue;
    const [older, newer] = await Promise.all([hash, base].map((one) => shelf.read(chunkPath(one))));
    const delta = older && newer && (await deltaOf(newer, older));
    if (!delta || delta.length > WORTHWHILE * older.length) continue;
    const commit = await shelf.stage(deltaPath(hash, base), delta);
    await commit();
    await remove(hash);
  }

  const sizes = [...whole, ...(await shelf.sizes(DELTAS))].filter(([name]) => !live.has(name.split(".")[0] ?? ""));
  return sizes.reduce((sum, [, size]) => sum + size, 0);
}

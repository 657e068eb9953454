import { chunksOf, Manifest } from "@deskhand/protocol/link";
import { inParallel } from "../../base/in-parallel.ts";
import { chunkPath, createChunkReader, hashOf, sweepChunks } from "./chunks.ts";
import { type Kept, keptPath, type Ledger, ledgerOf, listKept } from "./kept.ts";
import { isOfTurn } from "./moments.ts";
import type { Shelves } from "./shelf.ts";

/**
 * One task's checkpoints: chunks named by their hash, and numbered manifests. The highest number is the checkpoint.
 * Earlier ones last only if they are kept under a name. One writer at a time.
 */
export interface Store {
  readChunk(hash: string): Promise<Buffer>;
  latest(): Promise<Manifest | null>;
  /** Readies it for writing. */
  open(): Promise<void>;
  addChunk(data: Buffer): Promise<void>;
  /** Those that are whole, as all of the newest checkpoint's must be. */
  chunks(): Promise<Set<string>>;
  /** Makes the chunks so far durable. The result makes the manifest the checkpoint. */
  stage(manifest: Buffer): Promise<() => Promise<void>>;
  /** From each name to a mark that is the same for equal checkpoints. */
  kept(): Promise<Map<string, string>>;
  /** Takes a mark from `kept`. */
  readKept(mark: string): Promise<Manifest>;
  /** False if there is no checkpoint to keep. */
  keep(name: string): Promise<boolean>;
  drop(name: string): Promise<void>;
  /** Removes old manifests, the oldest kept ones that exceed the bounds, and all that the rest do not name. */
  prune(bounds: KeptBounds, ledger?: Ledger): Promise<{ newest: Manifest[]; ledger: Ledger }>;
  size(): Promise<number>;
  /** Makes a manifest of this task's past, or of another task's, ready to be staged. */
  gather(manifest: Manifest, fromTask: string): Promise<void>;
}

export interface KeptBounds {
  count: number;
  /** Beside what the newest checkpoints hold. */
  bytes: number;
}

/** The one before the newest stays for whoever is still reading it. */
const NEWEST = 2;
/** Making room means reading every kept manifest, so this share goes at once. */
const EVICTED_SHARE = 1 / 8;
const MANIFEST = /^(\d+)\.json$/;

const manifestPath = (number: number) => `${number}.json`;
const parse = (json: Buffer) => Manifest.parse(JSON.parse(json.toString()));

export function createStore(shelves: Shelves, taskId: string): Store {
  const shelf = shelves.of(taskId);

  async function jsonOf(number: number): Promise<Buffer> {
    const json = await shelf.read(manifestPath(number));
    if (!json) throw new Error(`Checkpoint ${number} was removed while it was being read`);
    return json;
  }

  /** Newest first. */
  async function numbers(): Promise<number[]> {
    const found = (await shelf.names()).map((name) => Number(MANIFEST.exec(name)?.[1]));
    return found.filter(Number.isInteger).sort((a, b) => b - a);
  }

  async function remove(unwanted: Kept[]): Promise<void> {
    for (const one of unwanted) await shelf.remove(keptPath(one));
  }

  const store: Store = {
    open: shelf.open,
    size: shelf.size,
    chunks: async () => new Set(await shelf.chunks()),
    readChunk: createChunkReader(shelf),
    addChunk: (data) => shelf.put(chunkPath(hashOf(data)), data),
    kept: async () => new Map((await listKept(shelf)).map(({ name, hash }) => [name, hash])),
    readKept: (mark) => store.readChunk(mark).then(parse),
    drop: async (name) => remove((await listKept(shelf)).filter((one) => one.name === name)),

    async latest() {
      const [newest] = await numbers();
      return newest === undefined ? null : parse(await jsonOf(newest));
    },

    async stage(manifest) {
      const [newest = 0] = await numbers();
      return shelf.stage(manifestPath(newest + 1), manifest);
    },

    async keep(name) {
      if (!/^[a-z\d-]+$/.test(name)) throw new Error(`${name} cannot name a checkpoint`);
      const [[newest], kept] = await Promise.all([numbers(), listKept(shelf)]);
      if (newest === undefined) return false;
      const [json] = await Promise.all([jsonOf(newest), shelf.open()]);
      const added = { number: (kept.at(-1)?.number ?? 0) + 1, name, hash: hashOf(json) };
      if (kept.at(-1)?.hash !== added.hash) await store.addChunk(json);
      const commit = await shelf.stage(keptPath(added), Buffer.alloc(0));
      await commit();
      await remove(kept.filter((one) => one.name === name));
      return true;
    },

    async prune(bounds, earlier) {
      const all = await numbers();
      const newest = await Promise.all(all.slice(0, NEWEST).map((number) => jsonOf(number).then(parse)));
      const [own = new Set<string>(), previous = []] = newest.map(chunksOf);
      const named = { newest: own, live: new Set([...own, ...previous]) };
      for (const number of all.slice(NEWEST)) await shelf.remove(manifestPath(number));
      await shelf.tidy();
      for (let ledger = earlier; ; ) {
        const kept = await listKept(shelf);
        ledger = await ledgerOf(kept, ({ hash }) => store.readKept(hash), ledger);
        const bytes = await sweepChunks(shelf, { ...ledger, ...named });
        if (kept.length === 0 || (kept.length <= bounds.count && bytes <= bounds.bytes)) return { newest, ledger };
        // The others are what rewinds took away, of which there is no other copy.
        const ofTurns = kept.filter(({ name }) => isOfTurn(name));
        await remove(ofTurns.length > 0 ? ofTurns.slice(0, Math.ceil(kept.length * EVICTED_SHARE)) : kept.slice(0, 1));
      }
    },

    async gather(manifest, fromTask) {
      const source = createStore(shelves, fromTask);
      await shelf.open();
      const [present, whole] = await Promise.all([store.chunks(), source.chunks()]);
      await inParallel(
        [...chunksOf(manifest)].filter((hash) => !present.has(hash)),
        (hash) =>
          whole.has(hash) ? shelf.borrow(chunkPath(hash), fromTask) : source.readChunk(hash).then(store.addChunk),
      );
    },
  };
  return store;
}

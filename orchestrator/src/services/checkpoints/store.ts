import { createHash } from "node:crypto";
import { chunksOf, Manifest } from "@deskhand/protocol/link";
import { notFound } from "../../base/errors.ts";
import { CHUNKS, type Shelves } from "./shelf.ts";

/**
 * One task's checkpoints: chunks named by their hash, and numbered manifests. The highest number is the checkpoint.
 * One writer at a time.
 */
export interface Store {
  readChunk(hash: string): Promise<Buffer>;
  latest(): Promise<Manifest | null>;
  /** Readies it for writing. */
  open(): Promise<void>;
  addChunk(data: Buffer): Promise<void>;
  chunks(): Promise<Set<string>>;
  /** Makes the chunks so far durable. The result makes the manifest the checkpoint. */
  stage(manifest: Buffer): Promise<() => Promise<void>>;
  /** Removes old manifests, and all that the rest do not name. Returns those that are left. */
  prune(): Promise<Manifest[]>;
  size(): Promise<number>;
  /** Makes another task's newest checkpoint this one's. */
  copyFrom(otherTask: string): Promise<void>;
}

/** The one before the newest stays for whoever is still reading it. */
const KEPT = 2;
const MANIFEST = /^(\d+)\.json$/;

const chunkPath = (hash: string) => `${CHUNKS}/${hash}`;
const manifestPath = (number: number) => `${number}.json`;

export function createStore(shelves: Shelves, taskId: string): Store {
  const shelf = shelves.of(taskId);

  async function read(number: number): Promise<Manifest> {
    const json = await shelf.read(manifestPath(number));
    if (!json) throw new Error(`Checkpoint ${number} was removed while it was being read`);
    return Manifest.parse(JSON.parse(json.toString()));
  }

  /** Newest first. */
  async function numbers(): Promise<number[]> {
    const found = (await shelf.names()).map((name) => Number(MANIFEST.exec(name)?.[1]));
    return found.filter(Number.isInteger).sort((a, b) => b - a);
  }

  const store: Store = {
    open: shelf.open,
    size: shelf.size,
    chunks: async () => new Set(await shelf.chunks()),
    readChunk: async (hash) => (await shelf.read(chunkPath(hash))) ?? Promise.reject(notFound("chunk", hash)),
    addChunk: (data) => shelf.put(chunkPath(createHash("sha256").update(data).digest("hex")), data),

    async latest() {
      const [newest] = await numbers();
      return newest === undefined ? null : read(newest);
    },

    async stage(manifest) {
      const [newest = 0] = await numbers();
      return shelf.stage(manifestPath(newest + 1), manifest);
    },

    async prune() {
      const all = await numbers();
      const kept = await Promise.all(all.slice(0, KEPT).map(read));
      const named = kept.map(chunksOf);
      for (const number of all.slice(KEPT)) await shelf.remove(manifestPath(number));
      await shelf.tidy();
      for (const hash of await store.chunks()) {
        if (!named.some((chunks) => chunks.has(hash))) await shelf.remove(chunkPath(hash));
      }
      return kept;
    },

    async copyFrom(otherTask) {
      const manifest = await createStore(shelves, otherTask).latest();
      if (!manifest) return;
      await shelf.open();
      const present = await store.chunks();
      for (const hash of chunksOf(manifest)) if (!present.has(hash)) await shelf.borrow(chunkPath(hash), otherTask);
      const commit = await store.stage(Buffer.from(JSON.stringify(manifest)));
      await commit();
    },
  };
  return store;
}

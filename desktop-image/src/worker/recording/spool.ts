import { EventEmitter, once } from "node:events";
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";

/** The segments that the server has not stored yet, on the home volume, so that they outlast a link and a container. */
export interface Spool {
  /** Replaces a shorter form of the same segment. When the spool is full, the oldest give way. */
  put(startedAt: number, segment: Buffer): Promise<void>;
  /** Hands over each segment, oldest first, and forgets it once `deliver` has resolved. It ends with the signal. */
  drain(deliver: (segment: Buffer) => Promise<void>, signal: AbortSignal): Promise<void>;
  isEmpty(): Promise<boolean>;
}

export function createSpool(folder: string, maxBytes = 256 * 1024 * 1024): Spool {
  const inTurn = pLimit(1);
  const changes = new EventEmitter();
  const pathOf = (startedAt: number) => join(folder, `${startedAt}`);
  let found: Promise<Map<number, { bytes: number }>> | undefined;

  async function read(): Promise<Map<number, { bytes: number }>> {
    const names = (await readdir(folder).catch(() => [])).filter((name) => /^\d+$/.test(name)).sort();
    const sizes = await Promise.all(names.map((name) => stat(join(folder, name))));
    return new Map(sizes.map(({ size }, index) => [Number(names[index]), { bytes: size }]));
  }

  function withHeld<Result>(work: (held: Map<number, { bytes: number }>) => Promise<Result>): Promise<Result> {
    found ??= read();
    const held = found;
    return inTurn(() => held.then(work));
  }

  return {
    put: (startedAt, segment) =>
      withHeld(async (held) => {
        await mkdir(folder, { recursive: true });
        await writeFile(join(folder, "draft"), segment, { flush: true });
        await rename(join(folder, "draft"), pathOf(startedAt));
        held.set(startedAt, { bytes: segment.length });
        let total = [...held.values()].reduce((sum, { bytes }) => sum + bytes, 0);
        for (const [oldest, { bytes }] of held) {
          if (total <= maxBytes) break;
          total -= bytes;
          held.delete(oldest);
          await rm(pathOf(oldest), { force: true });
        }
        changes.emit("put");
      }),

    async drain(deliver, signal) {
      while (!signal.aborted) {
        const { next, put } = await withHeld(async (held) => {
          const [oldest] = held;
          if (!oldest) return { put: once(changes, "put", { signal }).catch(() => {}) };
          const [startedAt, version] = oldest;
          return { next: { startedAt, version, segment: await readFile(pathOf(startedAt)).catch(() => null) } };
        });
        await put;
        if (!next) continue;
        if (next.segment) await deliver(next.segment);
        await withHeld(async (held) => {
          // It may have grown meanwhile.
          if (held.get(next.startedAt) !== next.version) return;
          held.delete(next.startedAt);
          await rm(pathOf(next.startedAt), { force: true });
        });
      }
    },

    isEmpty: () => withHeld(async (held) => held.size === 0),
  };
}

import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { mkdir, open, readdir, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Readable } from "node:stream";
import { syncFolder } from "../../base/durable.ts";
import { codeOf } from "../../base/errors.ts";
import { newId } from "../../base/ids.ts";
import { freeMb } from "../../base/installation/disk.ts";
import { type Contents, contentsGone, type Staged } from "./contents.ts";

const MB = 1024 * 1024;
/** Left for the database, which may share the disk and stops when that is full. */
const RESERVED_MB = 64;

export interface DiskContents extends Contents {
  stage(source: AsyncIterable<Buffer>): Promise<Staged & { open(): Readable }>;
}

/** `<root>/<first two digits>/<hash>`. Opening it clears what a killed server was still receiving. */
export async function openDiskContents(root: string): Promise<DiskContents> {
  const incoming = join(root, "incoming");
  await rm(incoming, { recursive: true, force: true });
  await mkdir(incoming, { recursive: true, mode: 0o700 });
  const pathOf = (hash: string) => join(root, hash.slice(0, 2), hash);

  async function keep(draft: string, hash: string): Promise<void> {
    const folder = dirname(pathOf(hash));
    if (await mkdir(folder, { recursive: true })) await syncFolder(root);
    await rename(draft, pathOf(hash));
    await syncFolder(folder);
  }

  return {
    async stage(source) {
      const draft = join(incoming, newId());
      const discard = () => rm(draft, { force: true });
      const file = await open(draft, "wx", 0o600);
      const digest = createHash("sha256");
      // Reused, so that each arriving chunk is garbage at once and memory stays flat.
      let batch = Buffer.alloc(0);
      let filled = 0;
      let size = 0;
      const flush = async () => {
        await file.appendFile(batch.subarray(0, filled));
        filled = 0;
      };
      try {
        for await (const chunk of source) {
          digest.update(chunk);
          size += chunk.length;
          if (filled + chunk.length > batch.length) {
            await flush();
            const wanted = Math.max(chunk.length, Math.min(size, MB));
            if (batch.length < wanted) batch = Buffer.allocUnsafe(wanted);
          }
          filled += chunk.copy(batch, filled);
        }
        await flush();
        await file.datasync();
      } catch (error) {
        await discard();
        throw error;
      } finally {
        await file.close();
      }
      const hash = digest.digest("hex");
      return { hash, size, discard, keep: () => keep(draft, hash), open: () => createReadStream(draft) };
    },

    async read(hash, { start, length }) {
      const file = await open(pathOf(hash)).catch((error) => {
        throw codeOf(error) === "ENOENT" ? contentsGone() : error;
      });
      return file.createReadStream({ start, end: start + length - 1, highWaterMark: Math.min(length, MB / 4) });
    },

    remove: (hash) => rm(pathOf(hash), { force: true }),

    async *list() {
      for (const prefix of (await readdir(root)).filter((name) => /^[0-9a-f]{2}$/.test(name))) {
        yield (await readdir(join(root, prefix))).filter((name) => /^[0-9a-f]{64}$/.test(name));
      }
    },

    room: async () => Math.max(0, (await freeMb(root)) - RESERVED_MB) * MB,
  };
}

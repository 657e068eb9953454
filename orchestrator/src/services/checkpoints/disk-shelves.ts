import { randomUUID } from "node:crypto";
import { link, mkdir, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { syncFolder } from "../../base/durable.ts";
import { unlessAbsent } from "../../base/errors.ts";
import { CHUNKS, DELTAS, KEPT, type Shelf, type Shelves } from "./shelf.ts";

export function diskShelves(root: string): Shelves {
  return { of: (taskId) => diskShelf(root, taskId), taskIds: () => namesIn(root) };
}

/** A file gets its name only once its bytes are on disk. */
function diskShelf(root: string, taskId: string): Shelf {
  const folder = join(root, taskId);
  const chunkFolder = join(folder, CHUNKS);
  const incoming = join(folder, "incoming");

  async function writeAside(data: Buffer): Promise<string> {
    const path = join(incoming, randomUUID());
    await writeFile(path, data, { flag: "wx", mode: 0o600, flush: true });
    return path;
  }

  return {
    async open() {
      const folders = [chunkFolder, join(folder, DELTAS), join(folder, KEPT), incoming];
      const made = await Promise.all(folders.map((path) => mkdir(path, { recursive: true, mode: 0o700 })));
      if (made.some(Boolean)) await Promise.all([folder, root, dirname(root)].map(syncFolder));
    },

    chunks: () => namesIn(chunkFolder),
    names: (inner = "") => namesIn(join(folder, inner)),
    async sizes(inner) {
      const sized = async (name: string) => [name, await sizeUnder(join(folder, inner, name))] as const;
      return new Map(await Promise.all((await namesIn(join(folder, inner))).map(sized)));
    },
    read: (path) => readFile(join(folder, path)).catch(unlessAbsent),
    put: async (path, data) => rename(await writeAside(data), join(folder, path)),

    async stage(path, data) {
      const [draft] = await Promise.all([writeAside(data), syncFolder(chunkFolder)]);
      return async () => {
        await rename(draft, join(folder, path));
        await syncFolder(dirname(join(folder, path)));
      };
    },

    borrow: (path, fromTask) => link(join(root, fromTask, path), join(folder, path)),
    remove: (path) => rm(join(folder, path)),

    async tidy() {
      for (const name of await namesIn(incoming)) await rm(join(incoming, name), { force: true });
    },

    removeAll: () => rm(folder, { recursive: true, force: true }),
    size: () => sizeUnder(folder),
  };
}

export const namesIn = async (folder: string): Promise<string[]> => (await readdir(folder).catch(unlessAbsent)) ?? [];

async function sizeUnder(path: string): Promise<number> {
  const found = await stat(path).catch(unlessAbsent);
  if (!found?.isDirectory()) return (found?.blocks ?? 0) * 512;
  const sizes = await Promise.all((await namesIn(path)).map((name) => sizeUnder(join(path, name))));
  return sizes.reduce((sum, size) => sum + size, 0);
}

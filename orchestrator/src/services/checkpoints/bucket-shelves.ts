import { buffer } from "node:stream/consumers";
import type { Bucket, Listing } from "../../base/bucket/bucket.ts";
import { inParallel } from "../../base/in-parallel.ts";
import { CHUNKS, type Shelves } from "./shelf.ts";

const ROOT = "checkpoints";

/** An object is durable when its write is answered, and is never seen half-written, so nothing needs a draft. */
export function bucketShelves(bucket: Bucket): Shelves {
  async function list(folder: string, depth: "shallow" | "deep"): Promise<Listing> {
    const all: Listing = { objects: [], folders: [] };
    for await (const { objects, folders } of bucket.list(folder, depth)) {
      all.objects.push(...objects);
      all.folders.push(...folders);
    }
    return all;
  }
  const namesIn = async (folder: string, depth: "shallow" | "deep") =>
    (await list(folder, depth)).objects.map(({ name }) => name);

  return {
    taskIds: async () => (await list(ROOT, "shallow")).folders,

    of(taskId) {
      const folder = `${ROOT}/${taskId}`;
      const put = (path: string, data: Buffer) => bucket.put(`${folder}/${path}`, data);
      const remove = (path: string) => bucket.remove(`${folder}/${path}`);
      return {
        put,
        remove,
        open: async () => {},
        tidy: async () => {},
        chunks: () => namesIn(`${folder}/${CHUNKS}`, "shallow"),
        names: (inner) => namesIn(inner ? `${folder}/${inner}` : folder, "shallow"),
        sizes: async (inner) =>
          new Map((await list(`${folder}/${inner}`, "shallow")).objects.map(({ name, size }) => [name, size])),
        read: (path) => bucket.get(`${folder}/${path}`).then((found) => found && buffer(found)),
        stage: async (path, data) => () => put(path, data),
        borrow: (path, fromTask) => bucket.copy(`${ROOT}/${fromTask}/${path}`, `${folder}/${path}`),
        removeAll: async () => inParallel(await namesIn(folder, "deep"), remove),
        size: async () => (await list(folder, "deep")).objects.reduce((sum, { size }) => sum + size, 0),
      };
    },
  };
}

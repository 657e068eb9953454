import { open, readdir, rm, rmdir } from "node:fs/promises";
import { join } from "node:path";
import type { Readable } from "node:stream";
import type { Bucket } from "../../base/bucket/bucket.ts";
import type { Span } from "../../base/bucket/span.ts";
import { syncFolder, writeWhole } from "../../base/durable.ts";
import { unlessAbsent } from "../../base/errors.ts";

export const VIDEOS_FOLDER = "recordings";

/** The bytes of recordings, as `recordings/<task>/<name>`. */
export interface Videos {
  /** Replaces what has that name, and resolves once it is durable. */
  put(taskId: string, name: string, video: Buffer): Promise<void>;
  /** Null when there is none. The span is not empty. */
  read(taskId: string, name: string, span: Span): Promise<Readable | null>;
  remove(taskId: string, name: string): Promise<void>;
  names(taskId: string): Promise<string[]>;
  tasks(): Promise<string[]>;
}

export function diskVideos(home: string): Videos {
  const root = join(home, VIDEOS_FOLDER);
  async function list(folder: string, kind: "isFile" | "isDirectory"): Promise<string[]> {
    const entries = (await readdir(folder, { withFileTypes: true }).catch(unlessAbsent)) ?? [];
    return entries.filter((entry) => entry[kind]()).map(({ name }) => name);
  }
  return {
    async put(taskId, name, video) {
      await writeWhole(join(root, taskId, name), video, 0o600);
      await syncFolder(join(root, taskId));
    },
    async read(taskId, name, { start, length }) {
      const file = await open(join(root, taskId, name)).catch(unlessAbsent);
      return file?.createReadStream({ start, end: start + length - 1 }) ?? null;
    },
    async remove(taskId, name) {
      await rm(join(root, taskId, name), { force: true });
      // This succeeds for the last one.
      await rmdir(join(root, taskId)).catch(() => {});
    },
    names: (taskId) => list(join(root, taskId), "isFile"),
    tasks: () => list(root, "isDirectory"),
  };
}

export function bucketVideos(bucket: Bucket): Videos {
  const keyOf = (...names: string[]) => [VIDEOS_FOLDER, ...names].join("/");
  async function list(folder: string): Promise<string[]> {
    const names: string[] = [];
    for await (const { objects, folders } of bucket.list(folder, "shallow"))
      names.push(...objects.map(({ name }) => name), ...folders);
    return names;
  }
  return {
    put: (taskId, name, video) => bucket.put(keyOf(taskId, name), video),
    read: (taskId, name, span) => bucket.get(keyOf(taskId, name), span),
    remove: (taskId, name) => bucket.remove(keyOf(taskId, name)),
    names: (taskId) => list(keyOf(taskId)),
    tasks: () => list(keyOf()),
  };
}

import { createReadStream, createWriteStream } from "node:fs";
import { copyFile, link, mkdir, readdir, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Bucket } from "../../base/bucket/bucket.ts";
import { UserError, unlessAbsent } from "../../base/errors.ts";
import { inParallel } from "../../base/in-parallel.ts";
import { bucketVideos, diskVideos, VIDEOS_FOLDER } from "./videos.ts";

const FOLDERS = ["files", "checkpoints"];
/** Each of these is written once, so its name says what it holds. */
const KEY =
  /^(files\/[0-9a-f]{2}\/[0-9a-f]{64}|checkpoints\/[\w-]+\/((chunks|deltas|kept)\/[\w.-]*[0-9a-f]{64}|\d+\.json))$/;
const VIDEO_KEY = /^recordings\/[\w-]+\/\d+$/;
const MAX_PASSES = 50;

export const isInBucket = (path: string): boolean => FOLDERS.includes(path.split("/")[0] ?? "");

/** Moves the data folder's stored files, checkpoints and recordings to the bucket. If it is cut off, it can be run again. */
export async function moveUp(home: string, bucket: Bucket): Promise<void> {
  for (const folder of [...FOLDERS, VIDEOS_FOLDER]) {
    const names = (await readdir(join(home, folder), { recursive: true }).catch(unlessAbsent)) ?? [];
    const keys = names.map((name) => `${folder}/${name}`).filter((key) => KEY.test(key) || VIDEO_KEY.test(key));
    await inParallel(keys, async (key) => {
      const path = join(home, key);
      await bucket.upload(key, createReadStream(path), (await stat(path)).size);
      await rm(path);
    });
  }
}

/**
 * Each call of the result brings a folder, laid out as a data folder is, up to the bucket as it was at the moment of
 * `mark`: the listings before and after it are the same.
 */
export function bucketCopier<T>(bucket: Bucket, to: string, mark: () => Promise<T>): () => Promise<T> {
  const copied = new Set<string>();
  return async () => {
    let moment: { value: T } | undefined;
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      const listed = await keysIn(bucket);
      const fresh = [...listed].filter((key) => !copied.has(key));
      const gone = [...copied].filter((key) => !listed.has(key));
      if (moment && fresh.length + gone.length === 0) return moment.value;
      for (const key of gone) await rm(join(to, key)).then(() => copied.delete(key));
      await inParallel(fresh, async (key) => {
        const source = await bucket.get(key);
        if (!source) return;
        await mkdir(dirname(join(to, key)), { recursive: true, mode: 0o700 });
        await pipeline(source, createWriteStream(join(to, key), { mode: 0o600 }));
        copied.add(key);
      });
      moment = { value: await mark() };
    }
    throw new UserError("backup_unsettled", `${bucket.address} never held still. Try again, or stop the server first.`);
  };
}

/**
 * Recordings never hold still while an agent works, and need not: a video is there before its row, and only grows. So
 * one pass after the database's moment finds all that the rows name, but for what has been deleted meanwhile.
 */
export async function copyVideos(home: string, bucket: Bucket | undefined, to: string): Promise<void> {
  const videos = bucket ? bucketVideos(bucket) : diskVideos(home);
  for (const taskId of await videos.tasks()) {
    await mkdir(join(to, VIDEOS_FOLDER, taskId), { recursive: true, mode: 0o700 });
    const keys = (await videos.names(taskId)).map((name) => `${VIDEOS_FOLDER}/${taskId}/${name}`);
    await inParallel(
      keys.filter((key) => VIDEO_KEY.test(key)),
      async (key) => {
        const [from, copy] = [join(home, key), join(to, key)];
        if (!bucket) return link(from, copy).catch(() => copyFile(from, copy).catch(unlessAbsent));
        const source = await bucket.get(key);
        if (source) await pipeline(source, createWriteStream(copy, { mode: 0o600 }));
      },
    );
  }
}

async function keysIn(bucket: Bucket): Promise<Set<string>> {
  const keys: string[] = [];
  for (const folder of FOLDERS) {
    for await (const { objects } of bucket.list(folder, "deep"))
      keys.push(...objects.map(({ name }) => `${folder}/${name}`));
  }
  return new Set(keys.filter((key) => KEY.test(key)));
}

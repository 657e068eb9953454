import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { pack } from "tar-fs";

/** A folder as a tar archive owned by root, with modes that do not depend on anyone's umask. */
export function archive(folder: string): NodeJS.ReadableStream {
  const entries = pack(folder, {
    map: (header) => ({ ...header, uid: 0, gid: 0, mode: (header.mode ?? 0) & 0o100 ? 0o755 : 0o644 }),
  });
  // tar-fs 2 gives a Node stream, but its types describe the next major version's.
  return entries as unknown as NodeJS.ReadableStream;
}

/** Lends an empty folder in the cache. Call with a lock that covers the name: what a killed run left is cleared. */
export async function withWorkFolder<T>(cache: string, name: string, work: (folder: string) => Promise<T>): Promise<T> {
  const folder = join(cache, "work", name);
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

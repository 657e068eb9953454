import { createWriteStream } from "node:fs";
import { chmod, mkdir, rm, rmdir, symlink } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { allOf, type Content, type SavedFile } from "@deskhand/protocol/link";
import { raw } from "../../../shared/byte-strings.ts";
import { succeeds } from "../../../shared/failures.ts";
import { statOf } from "../common/paths.ts";
import type { Store } from "../common/store.ts";

const AT_ONCE = 8;

export async function* bytesIn(store: Store, content: Content): AsyncGenerator<Buffer> {
  for (const hash of content.chunks) yield await store.chunk(hash);
}

/** Writes the files, replacing whatever is in their way. */
export async function writeFiles(store: Store, root: string, files: SavedFile[]): Promise<void> {
  const made = new Set(["."]);
  const makeFolder = async (path: string): Promise<void> => {
    if (made.has(path)) return;
    await makeFolder(dirname(path));
    const stat = statOf(`${root}/${path}`);
    if (stat && !stat.isDirectory()) await rm(raw(`${root}/${path}`));
    if (!stat?.isDirectory()) await mkdir(raw(`${root}/${path}`));
    made.add(path);
  };
  if (files.length > 0) await mkdir(raw(root), { recursive: true });
  for (const file of files) await makeFolder(file.kind === "folder" ? file.path : dirname(file.path));

  const queue = files.values();
  const work = async () => {
    for (const file of queue) {
      if (file.kind === "folder") continue;
      const location = raw(`${root}/${file.path}`);
      await rm(location, { force: true, recursive: true });
      if (file.kind === "link") {
        await symlink(raw(file.target), location);
        continue;
      }
      await pipeline(bytesIn(store, file.content), createWriteStream(location));
      await chmod(location, file.mode);
    }
  };
  await allOf(Array.from({ length: AT_ONCE }, work));
}

/** Removes the files and, as git does, the folders that this empties. */
export async function removeFiles(root: string, paths: string[]): Promise<void> {
  for (const path of paths) {
    if (!statOf(`${root}/${path}`) || isBehindLink(root, path)) continue;
    await rm(raw(`${root}/${path}`), { recursive: true });
    for (let folder = dirname(path); folder !== "."; folder = dirname(folder)) {
      if (!(await succeeds(rmdir(raw(`${root}/${folder}`))))) break;
    }
  }
}

function isBehindLink(root: string, path: string): boolean {
  const folder = dirname(path);
  return folder !== "." && (!statOf(`${root}/${folder}`)?.isDirectory() || isBehindLink(root, folder));
}

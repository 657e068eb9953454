import { mkdir, open, rename, writeFile } from "node:fs/promises";
import { dirname } from "node:path";

/** A rename survives a power cut only once its folder is synced. */
export async function syncFolder(path: string): Promise<void> {
  const folder = await open(path);
  try {
    await folder.sync();
  } finally {
    await folder.close();
  }
}

/** The file appears whole or not at all. Where several processes may write it, each names a `draft` of its own. */
export async function writeWhole(
  path: string,
  data: string | Buffer,
  mode?: number,
  draft = `${path}.new`,
): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(draft, data, { mode, flush: true });
  await rename(draft, path);
}

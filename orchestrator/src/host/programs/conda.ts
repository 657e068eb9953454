import { existsSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { run } from "./command.ts";
import { withLock } from "./lock.ts";
import { ensureMicromamba } from "./micromamba.ts";

const folderOf = (cache: string, name: string): string => join(cache, "programs", name);
const markerOf = (cache: string, name: string): string => join(folderOf(cache, name), ".complete");

export const hasCondaPrograms = (cache: string, name: string): boolean => existsSync(markerOf(cache, name));

/** Installs packages from conda-forge into a folder of the cache, unless they are there, and returns the folder. */
export async function ensureCondaPrograms(cache: string, name: string, packages: string[]): Promise<string> {
  const folder = folderOf(cache, name);
  if (hasCondaPrograms(cache, name)) return folder;
  await withLock(folder, async () => {
    if (hasCondaPrograms(cache, name)) return;
    const micromamba = await ensureMicromamba(cache);
    await rm(folder, { recursive: true, force: true });
    await run([
      micromamba,
      ...["create", "--yes", "--quiet", "--root-prefix", join(cache, "mamba"), "--prefix", folder],
      ...["--override-channels", "--channel", "conda-forge", ...packages],
    ]);
    // Root runs some of them as another user, whatever root's umask is.
    await run(["chmod", "-R", "a+rX", folder]);
    await writeFile(markerOf(cache, name), "");
  });
  return folder;
}

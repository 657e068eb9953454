import { existsSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { run } from "./command.ts";
import { withLock } from "./lock.ts";
import { ensureMicromamba } from "./micromamba.ts";

const BORROW_MS = 20 * 60_000;

const folderOf = (cache: string, name: string): string => join(cache, "programs", name);
const markerOf = (cache: string, name: string): string => join(folderOf(cache, name), ".complete");

const creating = (root: string, folder: string, packages: string[]): string[] => [
  ...["create", "--yes", "--root-prefix", root, "--prefix", folder],
  ...["--override-channels", "--channel", "conda-forge", ...packages],
];

export const hasCondaPrograms = (cache: string, name: string): boolean => existsSync(markerOf(cache, name));

/** Installs packages from conda-forge into a folder of the cache, unless they are there, and returns the folder. */
export async function ensureCondaPrograms(
  cache: string,
  name: string,
  packages: string[],
  onOutput?: (text: string) => void,
): Promise<string> {
  const folder = folderOf(cache, name);
  if (hasCondaPrograms(cache, name)) return folder;
  await withLock(folder, async () => {
    if (hasCondaPrograms(cache, name)) return;
    const micromamba = await ensureMicromamba(cache);
    await rm(folder, { recursive: true, force: true });
    await run([micromamba, ...creating(join(cache, "mamba"), folder, packages)], { onOutput });
    // Root runs some of them as another user, whatever root's umask is.
    await run(["chmod", "-R", "a+rX", folder]);
    await writeFile(markerOf(cache, name), "");
  });
  return folder;
}

/**
 * Gives `use` the folder of these packages' programs, and then deletes them with their downloads.
 * With no packages, it is the folder of micromamba itself, which stays.
 */
export async function borrowCondaPrograms<T>(
  cache: string,
  packages: string[],
  use: (bin: string) => Promise<T>,
  signal: AbortSignal,
): Promise<T> {
  const micromamba = await ensureMicromamba(cache);
  if (packages.length === 0) return use(dirname(micromamba));
  const scratch = folderOf(cache, "borrowed");
  const clear = () => rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  return withLock(scratch, async () => {
    await clear();
    try {
      const folder = join(scratch, "tool");
      await run([micromamba, ...creating(join(scratch, "mamba"), folder, packages)], { signal, timeoutMs: BORROW_MS });
      return await use(join(folder, "bin"));
    } finally {
      await clear();
    }
  });
}

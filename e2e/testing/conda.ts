import { existsSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { readSettings } from "../../orchestrator/src/base/settings/settings.ts";
import { run } from "../../orchestrator/src/host/programs/command.ts";
import { withLock } from "../../orchestrator/src/host/programs/lock.ts";
import { ensureMicromamba } from "../../orchestrator/src/host/programs/micromamba.ts";

interface Extras {
  /** More packages, or flags, for micromamba. */
  more?: string[];
  /** The last step of the installation. */
  finish?(programs: string): Promise<unknown>;
}

/** Installs a package of conda-forge into the cache if it is missing, and returns the folder of its programs. */
export async function ensurePackage(
  name: string,
  version: string,
  { more = [], finish }: Extras = {},
): Promise<string> {
  const { cache } = readSettings(process.env);
  const folder = join(cache, "programs", `${name}-${version}`);
  await withLock(folder, async () => {
    if (existsSync(join(folder, ".complete"))) return;
    await rm(folder, { recursive: true, force: true });
    await run([
      await ensureMicromamba(cache),
      ...["create", "--yes", "--quiet", "--root-prefix", join(cache, "mamba"), "--prefix", folder],
      ...["--override-channels", "--channel", "conda-forge", `${name}=${version}`, ...more],
    ]);
    await finish?.(join(folder, "bin"));
    await writeFile(join(folder, ".complete"), "");
  });
  return join(folder, "bin");
}

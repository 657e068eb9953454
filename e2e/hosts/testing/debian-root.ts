import { existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { readSettings } from "../../../orchestrator/src/base/settings/settings.ts";
import { findDebian, readAptOptions, readAptSources } from "../../../orchestrator/src/host/programs/apt.ts";
import { run } from "../../../orchestrator/src/host/programs/command.ts";
import { withLock } from "../../../orchestrator/src/host/programs/lock.ts";
import { shortHash } from "../../../orchestrator/src/host/programs/run-folder.ts";
import { installPackages, missingPackages } from "../../../orchestrator/src/host/programs/system-packages.ts";

/** What any server has. There is no Python among them. */
const PACKAGES = ["ca-certificates", "git", "libatomic1", "procps", "sudo", "tini"];

export const { cache } = readSettings(process.env);
export const TRIALS = join(cache, "trials");

/** A Debian root with these packages, from this machine's mirror. It is kept in the cache, so copy it to change it. */
export async function ensureDebianRoot(suite: string, packages: string[]): Promise<string> {
  const include = [...PACKAGES, ...packages].sort().join(",");
  const root = join(TRIALS, `${suite}-${shortHash(include)}`);
  await withLock(root, async () => {
    if (existsSync(root)) return;
    await makeDebian(suite, root, ["--format=directory", `--include=${include}`, "--dpkgopt=force-unsafe-io"]);
  });
  return root;
}

/** The target appears only once it is whole. */
export async function makeDebian(suite: string, target: string, options: string[]): Promise<void> {
  await installPackages(missingPackages({ mmdebstrap: "mmdebstrap" }), console.error);
  const { main } = await findDebian("/etc", await readAptSources("/etc"));
  const partial = `${target}.partial`;
  await rm(partial, { recursive: true, force: true });
  await run([
    "unshare",
    ...["--mount", "mmdebstrap", "--variant=minbase", ...options],
    ...(await readAptOptions()).map((option) => `--aptopt=${option}`),
    ...[suite, partial, ...(main ? [main] : [])],
  ]);
  await rename(partial, target);
}

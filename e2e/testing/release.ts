import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "@playwright/test";
import { readSettings } from "../../orchestrator/src/base/settings/settings.ts";
import { withLock } from "../../orchestrator/src/host/programs/lock.ts";
import { CHECKOUT, sh } from "./command.ts";

const COMMITS = { "0.1.0": "e52ead5f62534ace09a0834b7f66eb1ffc50de41" };

/** Returns the `deskhand` command of a release. It is taken from this repository's history, and built once. */
export async function buildRelease(version: keyof typeof COMMITS): Promise<string> {
  // Whichever test comes first installs and builds the release, and its server then builds an image.
  test.setTimeout(1_800_000);
  const COMMIT = COMMITS[version];
  await sh(CHECKOUT, 'git cat-file -e "$COMMIT^{commit}"', { COMMIT }).catch((cause) => {
    const remedy = "Run the test in a clone with the whole history: `git fetch --unshallow` completes a shallow one.";
    throw new Error(`Release ${version} is commit ${COMMIT}, which this checkout lacks. ${remedy}`, { cause });
  });

  const folder = join(readSettings({ DESKHAND_CACHE: process.env.DESKHAND_CACHE }).cache, "releases", COMMIT);
  const finished = join(folder, ".built");
  await withLock(folder, async () => {
    if (existsSync(finished)) return;
    rmSync(folder, { recursive: true, force: true });
    await sh(folder, 'git -C "$CHECKOUT" archive "$COMMIT" | tar -x && npm run build', { CHECKOUT, COMMIT });
    writeFileSync(finished, "");
  });
  return join(folder, "bin", "deskhand.js");
}

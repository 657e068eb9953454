import { existsSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Context } from "../context/context.ts";
import type { Mirror } from "../core/mirror.ts";
import { collect, streamGit } from "../core/run.ts";

const HALF_WRITTEN = /^(tmp_(pack|idx|rev)_|\.tmp-|shallow_|packed-refs\.new$)/;

/** Git gives up on a lock that a killed process left. Only for when no git is running there. */
export async function clearLeftovers(folder: string, amongRefs = false): Promise<void> {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const { name } = entry;
    if (entry.isDirectory()) {
      const holdsOnlyObjects = !amongRefs && /^(lfs|[\da-f]{2})$/.test(name);
      if (!holdsOnlyObjects) await clearLeftovers(join(folder, name), amongRefs || name === "refs");
    } else if (name.endsWith(".lock") || (!amongRefs && HALF_WRITTEN.test(name))) {
      await rm(join(folder, name), { force: true });
    }
  }
}

/** One pack with a bitmap is what lets a large clone start at once. Nothing is pruned: checkpoints may rest on it. */
export async function repack(context: Context, mirror: Mirror): Promise<void> {
  const counts = await mirror.run(["count-objects", "-v"]);
  const count = (name: string) => Number(new RegExp(`^${name}: (\\d+)`, "m").exec(counts)?.[1]);
  const packs = await readdir(join(mirror.path, "objects", "pack"));
  const canUseBitmap = count("in-pack") > 20_000 && !existsSync(join(mirror.path, "shallow"));
  const wantsBitmap = canUseBitmap && !packs.some((name) => name.endsWith(".bitmap"));
  if (count("packs") < 40 && count("count") < 2000 && !wantsBitmap) return;
  const args = ["repack", "-a", "-d", "-q", "--keep-unreachable", "--write-bitmap-index", "--threads=1"];
  await collect(streamGit(mirror.path, args, { signal: context.closing, timeoutMs: 2 * 60 * 60_000 }));
  await mirror.talking(() => mirror.serving(() => mirror.run(["pack-refs", "--all"])));
}

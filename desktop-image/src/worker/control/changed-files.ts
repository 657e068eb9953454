import { execFile } from "node:child_process";
import { lstat } from "node:fs/promises";
import { join } from "node:path";
import type { ControlReport } from "@deskhand/protocol";
import { ignore } from "../../shared/failures.ts";
import { WORK_FOLDERS } from "../../shared/places.ts";

const STATS_AT_ONCE = 256;

export type ChangedFile = Extract<ControlReport, { type: "released" }>["files"][number];

/** The files of the work that git does not ignore, relative to home. */
function listFiles(home: string): Promise<string[]> {
  const args = [
    "--no-config",
    "--files",
    "--hidden",
    "--null",
    "--glob=!.git",
    "--glob=!node_modules",
    ...WORK_FOLDERS,
  ];
  return new Promise((resolve, reject) => {
    execFile("rg", args, { cwd: home, maxBuffer: 64 * 1024 * 1024, timeout: 25_000 }, (error, stdout) => {
      // A status only means that a folder is missing or unreadable, and the rest is listed all the same.
      if (error && typeof error.code !== "number") reject(error);
      else resolve(stdout.split("\0").filter(Boolean));
    });
  });
}

/** Returns a function that lists what has changed since, but for files last written before `knownUntil` says. */
export async function noteFiles(
  home: string,
): Promise<(knownUntil: (path: string) => number) => Promise<ChangedFile[]>> {
  const since = Date.now();
  const before = new Set(await listFiles(home));
  return async (knownUntil) => {
    const now = await listFiles(home);
    const changed: ChangedFile[] = [];
    async function look(path: string): Promise<void> {
      const writtenAt = (await lstat(join(home, path)).catch(ignore))?.ctimeMs ?? 0;
      if (writtenAt <= knownUntil(join(home, path))) return;
      if (!before.has(path)) changed.push({ path: `${home}/${path}`, change: "added" });
      else if (writtenAt > since) changed.push({ path: `${home}/${path}`, change: "changed" });
    }
    for (let at = 0; at < now.length; at += STATS_AT_ONCE)
      await Promise.all(now.slice(at, at + STATS_AT_ONCE).map(look));
    const kept = new Set(now);
    for (const path of before) if (!kept.has(path)) changed.push({ path: `${home}/${path}`, change: "deleted" });
    return changed.sort((a, b) => (a.path < b.path ? -1 : 1));
  };
}

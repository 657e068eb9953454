import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { UserError } from "../../base/errors.ts";
import { ENGINE_FILE } from "../../host/setup/engine-memory.ts";
import { VIDEOS_FOLDER } from "../../services/storage/videos.ts";

/** With a process's id, the folder in which that process puts a backup together or takes it apart. */
export const SCRATCH_PREFIX = ".backup-";

export const ID_FILE = "installation-id";

/** What a backup carries. The database is dumped instead, and recordings are copied afterwards. */
const CARRIED = ["key", "known_hosts", "mirrors", "checkpoints", "files", "frames", "demo"];

/**
 * What belongs to one running copy. Above all the installation's id: a restored copy that had it would take the
 * original's containers for its own.
 */
const LEFT_BEHIND = [
  ID_FILE,
  ENGINE_FILE,
  "token",
  "server.json",
  "bucket",
  "postgres",
  "postgres.log",
  "environments",
];

/** Git's locks, unfinished writes, and what is worked out again when it is missing. */
const TRANSIENT = [
  /^(mirrors|demo)\/.*(\.lock|\/FETCH_HEAD|\/tmp_(obj|pack|idx|rev)_\w+)$/,
  /^mirrors\/\.tmp$/,
  /^files\/incoming$/,
  /^checkpoints\/[^/]+\/(incoming|snapshots\/[^/]+\/draft)$/,
];

/** Takes a path within the data folder. */
export function isCarried(path: string): boolean {
  return CARRIED.includes(path.split("/")[0] ?? "") && !TRANSIENT.some((pattern) => pattern.test(path));
}

/** The data folder is the user's choice, so it may hold things that are not Deskhand's. */
export async function contentsOf(home: string): Promise<{ ours: string[]; others: string[] }> {
  const isOurs = (name: string) =>
    [...CARRIED, VIDEOS_FOLDER, ...LEFT_BEHIND].includes(name.replace(/\.new$/, "")) || name.startsWith(SCRATCH_PREFIX);
  const names = await readdir(home);
  return { ours: names.filter(isOurs), others: names.filter((name) => !isOurs(name)) };
}

export function requireInstallation(home: string): void {
  const has = (name: string) => existsSync(join(home, name));
  // A restored copy has no id until its first start.
  if (has(ID_FILE) || has("postgres/PG_VERSION") || (has("key") && has("mirrors"))) return;
  throw new UserError("no_installation", `${home} holds no Deskhand installation. Name its folder with DESKHAND_HOME.`);
}

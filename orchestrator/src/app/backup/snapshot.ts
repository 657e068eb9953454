import { copyFileSync, linkSync, lstatSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { codeOf, UserError } from "../../base/errors.ts";

const PATIENCE_MS = 120_000;
const FOLDER = "folder";

/** For each path, a mark that changes whenever the file does. Folders come before what they hold. */
type Listing = Map<string, string>;

interface Snapshot<T> {
  from: string;
  to: string;
  /** Given a path relative to `from`. */
  wanted(path: string): boolean;
  /** Fixes the database's moment. It is called again if the files moved meanwhile. */
  mark(): Promise<T>;
}

/**
 * Links a folder's files into another, as they all were at the moment of `mark`: the listings before and after it
 * are the same. So a backup of a running server holds what a power cut at that moment would have left, and the
 * server recovers from that. Git and the stores replace files instead of rewriting them, so a link is a copy.
 */
export async function snapshot<T>({ from, to, wanted, mark }: Snapshot<T>): Promise<T> {
  const linked: Listing = new Map();
  mkdirSync(to);
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await delay(100)) {
    try {
      follow(from, to, linked, list(from, wanted));
      const moment = await mark();
      if (isDeepStrictEqual(list(from, wanted), linked)) return moment;
    } catch (error) {
      if (codeOf(error) !== "ENOENT") throw error;
    }
  }
  throw new UserError(
    "backup_unsettled",
    `The files in ${from} never held still. Try again, or stop the server first.`,
  );
}

// These calls are synchronous because the faster a pass is, the likelier it is to see no change.
function list(root: string, wanted: (path: string) => boolean, folder = "", found: Listing = new Map()): Listing {
  for (const name of readdirSync(join(root, folder))) {
    const path = join(folder, name);
    if (!wanted(path)) continue;
    const entry = lstatSync(join(root, path));
    if (entry.isSymbolicLink()) {
      throw new UserError("backup_link", `${join(root, path)} is a symbolic link, which a backup cannot carry.`);
    }
    if (entry.isFile()) found.set(path, `${entry.ino}:${entry.size}:${entry.mtimeMs}`);
    if (entry.isDirectory()) list(root, wanted, path, found.set(path, FOLDER));
  }
  return found;
}

function follow(from: string, to: string, linked: Listing, seen: Listing): void {
  for (const [path, mark] of linked) {
    if (seen.get(path) === mark) continue;
    rmSync(join(to, path), { recursive: true, force: true });
    linked.delete(path);
  }
  for (const [path, mark] of seen) {
    if (linked.has(path)) continue;
    if (mark === FOLDER) mkdirSync(join(to, path));
    else linkOrCopy(join(from, path), join(to, path));
    linked.set(path, mark);
  }
}

function linkOrCopy(from: string, to: string): void {
  try {
    linkSync(from, to);
  } catch {
    // Another file system, or one without links.
    copyFileSync(from, to);
  }
}

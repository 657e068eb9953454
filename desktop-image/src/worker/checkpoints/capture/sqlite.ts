import { closeSync, openSync, readSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import type { SavedFile } from "@deskhand/protocol/link";
import { raw } from "../../../shared/byte-strings.ts";
import { hasCode, isGone, stamp, statOf } from "../common/paths.ts";
import type { Contents } from "./contents.ts";
import type { Found } from "./walk.ts";

const COMPANION = /-(wal|shm|journal)$/;
const MAGIC = "SQLite format 3\0";
const WAL_HEADER_BYTES = 32;
const TRIES = 10;

/** The SQLite databases among the files, known by their names or by the logs beside them. */
export function databasesIn(found: Found[]): Set<string> {
  const files = new Set(found.filter(({ stat }) => stat?.isFile()).map(({ path }) => path));
  const named = [...files].filter((path) => /\.(db|sqlite3?)$/.test(path) || COMPANION.test(path));
  const isDatabase = (path: string) => headOf(`${found[0]?.root}/${path}`, MAGIC.length) === MAGIC;
  return new Set(named.map(databaseOf).filter((path) => files.has(path) && isDatabase(path)));
}

export const databaseOf = (path: string): string => path.replace(COMPANION, "");

/**
 * Saves a database that may be in use, taking none of its locks.
 *
 * In WAL mode, only pages that are in the log are ever written to the database. So the database, followed by its log,
 * is a consistent pair as long as the log did not start again in between, which would change its header.
 * With no log, the database must hold still. SQLite rebuilds the `-shm` file.
 * Null when it was too busy for that.
 */
export async function saveDatabase(contents: Contents, database: Found): Promise<SavedFile[] | null> {
  const location = `${database.root}/${database.path}`;
  const generation = () =>
    headOf(`${location}-wal`, WAL_HEADER_BYTES) || stamp(statOf(location)) + stamp(statOf(`${location}-journal`));
  for (let tried = 0; tried < TRIES; tried++) {
    const before = generation();
    const saved: (SavedFile | null)[] = [];
    for (const suffix of ["", "-wal", "-journal"]) {
      saved.push(await contents.save({ ...database, path: database.path + suffix }));
    }
    if (generation() === before) return saved.filter((file) => file !== null);
    await setTimeout(tried * 10);
  }
  return null;
}

function headOf(location: string, length: number): string {
  try {
    const file = openSync(raw(location), "r");
    try {
      const head = Buffer.alloc(length);
      return head.toString("latin1", 0, readSync(file, head));
    } finally {
      closeSync(file);
    }
  } catch (error) {
    if (isGone(error) || hasCode(error, "EACCES")) return "";
    throw error;
  }
}

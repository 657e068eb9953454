import { constants, type Stats } from "node:fs";
import { access, type FileHandle, lstat, open, readdir, readlink, stat } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import type { FileOrder, SessionFile, SessionPage } from "@deskhand/protocol";
import { reasonOf } from "../../shared/failures.ts";
import { nameFrom, onDisk } from "./names.ts";

export interface Folders {
  home: string;
  /** The agent's working directory. */
  directory: string;
}

const problems: Record<string, string> = {
  ENOENT: "It does not exist",
  ENOTDIR: "It is not a folder",
  EACCES: "The agent may not read it",
  ELOOP: "Its links go round in a circle",
  ENOSPC: "The sandbox's disk is full",
};

export function problemOf(error: unknown): string {
  return problems[(error as NodeJS.ErrnoException).code ?? ""] ?? reasonOf(error);
}

export function failure(path: string): (error: unknown) => never {
  return (error) => {
    throw new Error(`${JSON.stringify(path)}: ${problemOf(error).replace(/\.$/, "")}.`, { cause: error });
  };
}

export function absolute({ home, directory }: Folders, path: string): string {
  return resolve(
    directory,
    path.replace(/^~(?=\/|$)/, () => home),
  );
}

export async function describe(path: string): Promise<SessionFile> {
  const bytes = onDisk(path);
  const own = await lstat(bytes);
  const link = own.isSymbolicLink() ? await readlink(bytes, "buffer").then(nameFrom, () => "?") : null;
  let stats = own;
  let problem: string | null = null;
  try {
    if (link !== null) stats = await stat(bytes);
    if (stats.isFile() || stats.isDirectory()) await access(bytes, constants.R_OK);
    else problem = `It is a ${stats.isFIFO() ? "pipe" : stats.isSocket() ? "socket" : "device"}`;
  } catch (error) {
    problem = problemOf(error).replace("It does not exist", "What it points to does not exist").slice(0, 200);
  }
  const kind = stats.isFile() ? "file" : stats.isDirectory() ? "folder" : "other";
  const time = stats.mtime.toJSON();
  const modifiedAt = /^\d{4}-/.test(time) ? time : null;
  return { name: basename(path), path, kind, link, size: kind === "file" ? stats.size : 0, modifiedAt, problem };
}

/** Made when first needed: loading the tables would slow every start. */
let collator: Intl.Collator | undefined;
const naturally = () => (collator ??= new Intl.Collator("en", { numeric: true, sensitivity: "base" }));
const byUnits = (a: string, b: string): number => Number(a > b) - Number(a < b);

/** No two names are equal in either, or a page could end between them. */
const orders: Record<FileOrder, (a: string, b: string) => number> = {
  bytes: byUnits,
  natural: (a, b) => naturally().compare(a, b) || byUnits(a, b),
};

interface Paging {
  after?: string;
  limit: number;
  order?: FileOrder;
}

/** Only the entries of the page are examined, so a huge folder costs one read of its names. */
export async function listFolder(path: string, { after = "", limit, order = "bytes" }: Paging): Promise<SessionPage> {
  const found = await readdir(onDisk(path), { withFileTypes: true, encoding: "buffer" }).catch(failure(path));
  const keys = found.map((entry) => `${entry.isDirectory() ? "d" : "f"}${nameFrom(entry.name)}`);
  const compare = orders[order];
  const rest = keys.filter((key) => compare(key, after) > 0).sort(compare);
  const page = rest.slice(0, limit);
  const entries = await Promise.all(
    page.map((key) => {
      const each = { name: key.slice(1), path: join(path, key.slice(1)) };
      return describe(each.path).catch((error): SessionFile => {
        const problem = problemOf(error).slice(0, 200);
        return { ...each, kind: "other", link: null, size: 0, modifiedAt: null, problem };
      });
    }),
  );
  return { path, entries, total: keys.length, next: rest.length > limit ? (page.at(-1) ?? null) : null };
}

/** Opening a pipe would wait for ever, and a device never ends. */
export async function openFile(path: string): Promise<{ file: FileHandle; stats: Stats }> {
  const file = await open(onDisk(path), constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY);
  const stats = await file.stat();
  if (stats.isFile()) return { file, stats };
  await file.close();
  throw new Error("It is not an ordinary file");
}

export type Found =
  | { kind: "file" | "folder"; path: string; stats: Stats }
  /** `other` has no contents to lose; `unreadable` may have. */
  | { kind: "other" | "unreadable"; path: string; problem: string };

/** Follows a link to a file, but to a folder only at the top, so that it always ends. */
export async function* walk(path: string, isTop = true): AsyncGenerator<Found> {
  const bytes = onDisk(path);
  let names: Buffer[] = [];
  try {
    const stats = await stat(bytes);
    if (stats.isFile()) return yield { kind: "file", path, stats };
    if (!stats.isDirectory()) return yield { kind: "other", path, problem: "It is a pipe, a socket or a device" };
    if (!isTop && (await lstat(bytes)).isSymbolicLink()) {
      return yield { kind: "other", path, problem: "It is a link to a folder" };
    }
    names = await readdir(bytes, "buffer");
    yield { kind: "folder", path, stats };
  } catch (error) {
    const isAbsent = ["ENOENT", "ELOOP", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "");
    yield { kind: isAbsent ? "other" : "unreadable", path, problem: problemOf(error) };
  }
  for (const name of names.map(nameFrom).sort()) yield* walk(join(path, name), false);
}

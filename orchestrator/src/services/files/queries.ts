import type { fileApi } from "@deskhand/protocol";
import { and, eq, gt, inArray, isNull, lt, or, type SQL, sql } from "drizzle-orm";
import type * as z from "zod";
import type { Db } from "../../base/db/db.ts";
import { storable } from "../../base/db/text.ts";
import { notFound, UserError } from "../../base/errors.ts";
import { naturalKey } from "./natural-order.ts";
import { joinPath, nameOf, quoted, readPath } from "./paths.ts";
import type { Scope } from "./scopes.ts";
import { type FileRow, files } from "./tables.ts";

const WALK_BATCH = 1000;

export async function rowAt(db: Db, storeId: string, path: string): Promise<FileRow | undefined> {
  const [row] = await db
    .select()
    .from(files)
    .where(and(eq(files.storeId, storeId), eq(files.path, path)));
  return row;
}

export function nothingAt(path: string): UserError {
  return new UserError("file_not_found", `There is no stored file or folder ${quoted(path)}.`, { status: 404 });
}

export async function findAt(db: Db, scope: Scope, path: string): Promise<FileRow> {
  const row = await rowAt(db, scope.storeId, joinPath(scope.root, readPath(path)));
  if (!row) throw nothingAt(path);
  return row;
}

export async function findFile(db: Db, id: string): Promise<FileRow> {
  const [row] = await db.select().from(files).where(eq(files.id, id));
  if (!row) throw notFound("file", id);
  return row;
}

export function filesWithIds(db: Db, ids: string[]): Promise<FileRow[]> {
  return db
    .select()
    .from(files)
    .where(inArray(files.id, ids.map(storable)));
}

/** All below a folder. `0` is the character after `/`. */
export function below(storeId: string, folder: string): SQL | undefined {
  const inStore = eq(files.storeId, storeId);
  return folder === "" ? inStore : and(inStore, gt(files.path, `${folder}/`), lt(files.path, `${folder}0`));
}

/** Leaves out the folders of other tasks. */
export function seenBy(taskId: string): SQL | undefined {
  return or(isNull(files.taskId), eq(files.taskId, taskId));
}

/** By path, so a folder comes before what it holds. */
export async function* walk(db: Db, where: SQL | undefined): AsyncGenerator<FileRow[]> {
  for (let after: string | undefined = ""; after !== undefined; ) {
    const rows: FileRow[] = await db
      .select()
      .from(files)
      .where(and(where, gt(files.path, after)))
      .orderBy(files.path)
      .limit(WALK_BATCH);
    if (rows.length > 0) yield rows;
    after = rows[WALK_BATCH - 1]?.path;
  }
}

type Listing = z.output<typeof fileApi.list.query>;

export interface Page {
  rows: FileRow[];
  total: number;
  next: string | null;
}

/** A cursor is a place in the order, not a row, so that paging survives changes to the folder. */
export async function pageOf(db: Db, scope: Scope, listing: Listing, only?: SQL): Promise<Page> {
  const { recursive, order, after, limit } = listing;
  const path = readPath(listing.path);
  const folder = await rowAt(db, scope.storeId, joinPath(scope.root, path));
  if (!folder && path !== "") throw nothingAt(path);
  if (folder?.isFile) throw new UserError("not_a_folder", `${quoted(path)} is a file, not a folder.`);
  if (!folder && scope.root !== "") return { rows: [], total: 0, next: null };

  const inside = and(eq(files.storeId, scope.storeId), eq(files.parentId, folder?.id ?? ""));
  const where = and(recursive ? below(scope.storeId, folder?.path ?? "") : inside, only);
  const [wasFile, lastPath] = [after?.[0] === "f", after?.slice(1) ?? ""];
  const name = sql`substring(${files.path} from ${folder ? Buffer.byteLength(folder.path) + 2 : 1}::int)`;
  const bytes = (text: string) => sql`${Buffer.from(text)}::bytea`;
  // As a subquery it is worked out once, and not for each row.
  const lastKey = sql`(select ${naturalKey(bytes(nameOf(lastPath)))})`;
  const steps = [
    !recursive && { column: files.isFile, last: sql`${wasFile}` },
    !recursive && order === "natural" && { column: naturalKey(name), last: lastKey },
    { column: files.path, last: bytes(lastPath) },
  ].filter((step) => step !== false);
  const columns = steps.map(({ column }) => column);
  const later = after ? sql`${columns} > ${steps.map(({ last }) => last)}` : undefined;
  const found = await db
    .select()
    .from(files)
    .where(and(where, later))
    .orderBy(...columns)
    .limit(limit + 1);
  const last = found.length > limit ? found[limit - 1] : undefined;
  return {
    rows: found.slice(0, limit),
    total: await db.$count(files, where),
    next: last ? `${last.isFile ? "f" : "d"}${last.path}` : null,
  };
}

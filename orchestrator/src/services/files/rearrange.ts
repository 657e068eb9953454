import { plural } from "@deskhand/protocol";
import { and, eq, or, sql } from "drizzle-orm";
import { conflict, UserError } from "../../base/errors.ts";
import type { Unit } from "../../base/events/transact.ts";
import { checkExtent, isBelow, joinPath, parentOf, quoted, readNewPath } from "./paths.ts";
import { below, findAt, rowAt } from "./queries.ts";
import { bytesOf, charge } from "./quota.ts";
import { isFixed, type Scope } from "./scopes.ts";
import { type FileRow, files } from "./tables.ts";
import { announce, placeIn, refuseReserved, taken } from "./tree.ts";

// These expect the files' lock.

const withContents = ({ id, storeId, path }: FileRow) => or(eq(files.id, id), below(storeId, path));

async function findLoose({ tx }: Unit, scope: Scope, path: string): Promise<FileRow> {
  const row = await findAt(tx, scope, path);
  if (!isFixed(row)) return row;
  throw conflict("fixed", "A task's folder stays for as long as the task does. Move or delete what is in it instead.");
}

export interface MoveOptions {
  /** Refuse a move that would take anything out of the Library. */
  guardLibrary?: boolean;
}

async function refuseOutputs({ tx }: Unit, row: FileRow): Promise<void> {
  const count = await tx.$count(files, and(withContents(row), eq(files.output, true)));
  if (count === 0) return;
  const what = row.isFile ? "This file" : `${plural(count, "file")} in this folder`;
  const message = `${what} would leave the Library, which lists an output only while it is among its own task's files.`;
  throw conflict("leaves_library", message, { count });
}

export async function move(
  unit: Unit,
  from: Scope,
  fromPath: string,
  to: Scope,
  toPath: string,
  { guardLibrary }: MoveOptions = {},
): Promise<FileRow> {
  const { tx } = unit;
  const row = await findLoose(unit, from, fromPath);
  const relative = readNewPath(toPath);
  const path = joinPath(to.root, relative);
  const sameStore = to.storeId === row.storeId;
  if (sameStore && path === row.path) return row;
  if (sameStore && isBelow(path, row.path)) throw new UserError("into_itself", "It cannot be moved into itself.");
  refuseReserved(to, path);
  const other = await rowAt(tx, to.storeId, path);
  if (other) throw taken(to, other);

  const rest = sql`substring(${files.path} from ${Buffer.byteLength(row.path) + 1}::int)`;
  const [extent] = await tx
    .select({
      bytes: sql`max(length(${rest}))`.mapWith(Number),
      depth: sql`max(length(${rest}) - octet_length(replace(convert_from(${rest}, 'UTF8'), '/', '')))`.mapWith(Number),
    })
    .from(files)
    .where(withContents(row));
  checkExtent(relative.split("/").length + (extent?.depth ?? 0), Buffer.byteLength(relative) + (extent?.bytes ?? 0));

  const { parentId, taskId } = await placeIn(unit, to, parentOf(path));
  if (guardLibrary && taskId !== row.taskId) await refuseOutputs(unit, row);
  if (!sameStore) await charge(tx, to, await bytesOf(tx, withContents(row)));
  // The Library names the task that made a file, which is known only while it stays in that task's folder.
  const owner = { storeId: to.storeId, taskId, ...(taskId !== row.taskId && { output: false }) };
  await tx
    .update(files)
    .set({ ...owner, path: sql`${Buffer.from(path)}::bytea || ${rest}` })
    .where(withContents(row));
  await tx.update(files).set({ parentId }).where(eq(files.id, row.id));
  announce(unit, from);
  if (!sameStore) announce(unit, to);
  return { ...row, ...owner, parentId, path };
}

export async function remove(unit: Unit, scope: Scope, path: string, recursive: boolean): Promise<void> {
  const row = await findLoose(unit, scope, path);
  const count = recursive ? 0 : await unit.tx.$count(files, below(row.storeId, row.path));
  if (count > 0) {
    const held = plural(count, "item");
    throw conflict("not_empty", `${quoted(path)} holds ${held}. Confirm that they are to be deleted too.`, { count });
  }
  await unit.tx.delete(files).where(withContents(row));
  announce(unit, scope);
}

import { TASKS_FOLDER } from "@deskhand/protocol";
import { eq, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { conflict, type UserError } from "../../base/errors.ts";
import type { Unit } from "../../base/events/transact.ts";
import { newId } from "../../base/ids.ts";
import type { Content } from "./contents.ts";
import { joinPath, parentOf, quoted, relativeTo } from "./paths.ts";
import { rowAt } from "./queries.ts";
import { charge } from "./quota.ts";
import { type Scope, taskScope, UPLOADS } from "./scopes.ts";
import { type FileRow, files, fileVersions, stores } from "./tables.ts";

// The writers here expect the files' lock, and take paths from the store's root.

/**
 * One lock for every change to names.
 * Take it after a task's lock, and never hold it while storage is called.
 */
export async function lockFiles(tx: Db): Promise<void> {
  await tx.execute(sql`select pg_advisory_xact_lock(hashtext('deskhand:files'))`);
}

export function announce(unit: Unit, { storeId, projectId }: Scope): void {
  if (storeId !== UPLOADS.storeId) unit.publish({ type: "changed", topic: "files", id: projectId });
}

export function taken(scope: Scope, row: FileRow): UserError {
  const what = `${row.isFile ? "a file" : "a folder"} ${quoted(relativeTo(scope.root, row.path))}`;
  return conflict("exists", `There is ${what} already. Choose another name.`);
}

/** What a new row in this folder takes from it. The folder is made if need be. */
export async function placeIn(unit: Unit, scope: Scope, folder: string): Promise<Pick<FileRow, "parentId" | "taskId">> {
  if (folder === "" || scope.storeId === UPLOADS.storeId) {
    await unit.tx.insert(stores).values({ id: scope.storeId, projectId: scope.projectId }).onConflictDoNothing();
    return { parentId: "", taskId: null };
  }
  const { id, taskId } = await ensureFolder(unit, scope, folder);
  return { parentId: id, taskId };
}

export async function ensureFolder(unit: Unit, scope: Scope, path: string): Promise<FileRow> {
  const found = await rowAt(unit.tx, scope.storeId, path);
  if (found?.isFile) throw taken(scope, found);
  if (found) return found;
  const row = await insert(unit, scope, path, false);
  announce(unit, scope);
  return row;
}

export async function addTaskFolder(unit: Unit, projectId: string, taskId: string): Promise<void> {
  const scope = taskScope(projectId, taskId);
  await lockFiles(unit.tx);
  await ensureFolder(unit, scope, scope.root);
}

export function refuseReserved({ projectId }: Scope, path: string): void {
  if (projectId === null || path !== TASKS_FOLDER) return;
  throw conflict("exists", `In a project, "${TASKS_FOLDER}" is the folder of its tasks' files. Choose another name.`);
}

async function insert(unit: Unit, scope: Scope, path: string, isFile: boolean): Promise<FileRow> {
  const { parentId, taskId } = await placeIn(unit, scope, parentOf(path));
  const row: FileRow = {
    ...{ id: newId(), storeId: scope.storeId, parentId, path, isFile },
    taskId: path === scope.root ? scope.taskId : taskId,
    ...{ output: false, version: 0, size: 0, hash: null, updatedAt: new Date() },
  };
  await unit.tx.insert(files).values(row);
  return row;
}

/** `path` is within the scope. Contents that are the newest version already add none. */
export async function writeFile(unit: Unit, scope: Scope, path: string, { hash, size }: Content): Promise<FileRow> {
  const full = joinPath(scope.root, path);
  refuseReserved(scope, full);
  const row = (await rowAt(unit.tx, scope.storeId, full)) ?? (await insert(unit, scope, full, true));
  if (!row.isFile) throw taken(scope, row);
  if (row.hash === hash) return row;
  await charge(unit.tx, scope, size);
  const newest = { version: row.version + 1, hash, size };
  const updatedAt = new Date();
  await unit.tx.insert(fileVersions).values({ fileId: row.id, ...newest });
  await unit.tx
    .update(files)
    .set({ ...newest, updatedAt })
    .where(eq(files.id, row.id));
  announce(unit, scope);
  return { ...row, ...newest, updatedAt };
}

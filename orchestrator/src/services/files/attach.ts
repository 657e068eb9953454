import type { ThreadFile } from "@deskhand/protocol";
import { UserError } from "../../base/errors.ts";
import type { Unit } from "../../base/events/transact.ts";
import { newId } from "../../base/ids.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { checkExtent, isBelow, joinPath, nameOf, numbered, readNewPath, relativeTo } from "./paths.ts";
import { below, findFile, rowAt, walk } from "./queries.ts";
import { charge } from "./quota.ts";
import { type Scope, scopeOf, taskScope, UPLOADS } from "./scopes.ts";
import { type FileRow, files, fileVersions } from "./tables.ts";
import { ensureFolder, lockFiles, writeFile } from "./tree.ts";
import { threadFileOf } from "./view.ts";

/** Among a task's stored files, as in its sandbox. */
export const INPUTS = "inputs";

/** Copies files into the task's `inputs`, so that the message keeps them whatever becomes of the originals. */
export async function attachFiles(unit: Unit, taskId: string, ids: string[] = []): Promise<ThreadFile[]> {
  if (ids.length === 0) return [];
  const scope = taskScope((await findTask(unit.tx, taskId)).projectId, taskId);
  await lockFiles(unit.tx);
  const attached = new Map<string, ThreadFile>();
  for (const id of new Set(ids)) {
    const source = await findFile(unit.tx, id).catch((error) => {
      if (!(error instanceof UserError)) throw error;
      throw new UserError("attachment_gone", "An attached file has been deleted or has expired. Attach it again.");
    });
    const copy = await copyIn(unit, scope, source);
    attached.set(copy.id, threadFileOf(copy));
  }
  return [...attached.values()];
}

async function copyIn(unit: Unit, scope: Scope, source: FileRow): Promise<FileRow> {
  const inputs = joinPath(scope.root, INPUTS);
  const inStore = source.storeId === scope.storeId;
  if (inStore && isBelow(source.path, inputs)) return source;
  if (inStore && isBelow(`${inputs}/`, source.path)) {
    throw new UserError("into_itself", "That folder holds the task's own inputs. Attach something inside it instead.");
  }
  const name = source.storeId === UPLOADS.storeId ? relativeTo(scopeOf(source).root, source.path) : nameOf(source.path);
  const wanted = readNewPath(joinPath(INPUTS, name));
  // Two pasted pictures have the same name, and neither may replace the other.
  for (let number = 1; ; number++) {
    const path = number === 1 ? wanted : numbered(wanted, number);
    const there = await rowAt(unit.tx, scope.storeId, joinPath(scope.root, path));
    if (there?.isFile && there.hash === source.hash) return there;
    if (there) continue;
    const { hash, size } = source;
    return hash === null ? copyFolder(unit, scope, source, path) : writeFile(unit, scope, path, { hash, size });
  }
}

async function copyFolder(unit: Unit, scope: Scope, source: FileRow, path: string): Promise<FileRow> {
  const top = await ensureFolder(unit, scope, joinPath(scope.root, path));
  const folders = new Map([[source.id, top.id]]);
  for await (const rows of walk(unit.tx, below(source.storeId, source.path))) {
    const copies = rows.map(({ id, parentId, isFile, hash, size, ...row }) => {
      const within = joinPath(path, relativeTo(source.path, row.path));
      checkExtent(within.split("/").length, Buffer.byteLength(within));
      const place = { storeId: top.storeId, taskId: top.taskId, path: joinPath(scope.root, within) };
      const copy = { ...place, id: newId(), parentId: folders.get(parentId) ?? top.id, isFile, hash, size };
      if (!isFile) folders.set(id, copy.id);
      return { ...copy, version: isFile ? 1 : 0 };
    });
    const versions = copies.flatMap(({ id, hash, size }) => (hash ? { fileId: id, version: 1, hash, size } : []));
    await charge(
      unit.tx,
      scope,
      versions.reduce((sum, { size }) => sum + size, 0),
    );
    await unit.tx.insert(files).values(copies);
    if (versions.length > 0) await unit.tx.insert(fileVersions).values(versions);
  }
  return top;
}

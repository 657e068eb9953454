import type { Known, KnownRequest, Showing } from "@deskhand/protocol/link";
import { and, eq, inArray } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { storable } from "../../base/db/text.ts";
import type { Caller } from "../../base/outward.ts";
import { lockBoard, lockFor } from "../../work/aggregate/lock.ts";
import { addEntry, findEntry } from "../../work/threads/entries.ts";
import { joinPath, numbered, parentOf, readNewPath, relativeTo } from "./paths.ts";
import { rowAt } from "./queries.ts";
import type { Upload } from "./receive.ts";
import { type Scope, taskScope } from "./scopes.ts";
import type { StoredFiles } from "./stored.ts";
import { type FileRow, files, syncedFiles } from "./tables.ts";
import { threadFileOf } from "./view.ts";

/** Stores a file from a sandbox in its task's folder. Each version gets one card at most, however often it is sent. */
export async function saveFromSandbox(
  db: Db,
  stored: StoredFiles,
  caller: Caller,
  { path, show }: { path: string; show: Showing },
  upload: Upload,
): Promise<FileRow> {
  const { projectId, taskId } = caller;
  await clearWay(db, stored, taskScope(projectId, taskId), readNewPath(path));
  return stored.put(taskScope(projectId, taskId), path, upload, async (unit, write) => {
    const { tx } = unit;
    // A message with attachments holds the files' lock while it moves the project's other tasks.
    await lockBoard(unit, projectId);
    const task = await lockFor(unit, caller);
    const row = await write();
    const file = threadFileOf(row);
    const sent = { hash: row.hash ?? "", size: row.size };
    await tx
      .insert(syncedFiles)
      .values({ taskId, path: file.path, ...sent })
      .onConflictDoUpdate({ target: [syncedFiles.taskId, syncedFiles.path], set: sent });
    if (show !== "nowhere" && !row.output) await tx.update(files).set({ output: true }).where(eq(files.id, row.id));
    const key = `output:${row.id}:${row.version}`;
    if (show === "card" && !(await findEntry(tx, taskId, key))) {
      await addEntry(task, key, file.path, { kind: "output", file });
    }
    return row;
  });
}

/** In a sandbox a file can become a folder, or the reverse. What was stored under that name is kept under another. */
async function clearWay(db: Db, stored: StoredFiles, scope: Scope, path: string): Promise<void> {
  const at = (place: string) => rowAt(db, scope.storeId, joinPath(scope.root, place));
  for (let place = path; place !== ""; place = parentOf(place)) {
    const row = await at(place);
    if (!row) continue;
    if (row.isFile === (place === path)) return;
    let number = 2;
    while (await at(numbered(place, number))) number += 1;
    // Files of one folder come several at once, and only the first has to move it.
    return stored.moveIfAt(row, scope, numbered(place, number));
  }
}

export async function knownTo(db: Db, { projectId, taskId }: Caller, { of, paths }: KnownRequest): Promise<Known[]> {
  if (of === "synced") {
    const { path, size, hash } = syncedFiles;
    return db
      .select({ path, size, hash })
      .from(syncedFiles)
      .where(and(eq(syncedFiles.taskId, taskId), inArray(path, paths.map(storable))));
  }
  const { storeId, root } = taskScope(projectId, taskId);
  const wanted = paths.map((path) => joinPath(root, path));
  const rows = await db
    .select()
    .from(files)
    .where(and(eq(files.storeId, storeId), inArray(files.path, wanted)));
  return rows.flatMap(({ path, size, hash }) => (hash === null ? [] : { path: relativeTo(root, path), size, hash }));
}

import type { StoredFile, ThreadFile } from "@deskhand/protocol";
import { inArray } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { mediaTypeOf } from "./media.ts";
import { nameOf, relativeTo } from "./paths.ts";
import { isFixed, type Scope, scopeName, scopeOf } from "./scopes.ts";
import type { FileRow } from "./tables.ts";

export function threadFileOf(row: FileRow, { root }: Scope = scopeOf(row)): ThreadFile {
  const { id, isFile, size, version } = row;
  const name = nameOf(row.path);
  const mediaType = isFile ? mediaTypeOf(name) : "inode/directory";
  return { id, kind: isFile ? "file" : "folder", name, path: relativeTo(root, row.path), size, version, mediaType };
}

function present(row: FileRow, owners: Owners, scope?: Scope): StoredFile {
  return {
    ...threadFileOf(row, scope),
    scope: scopeName(scopeOf(row)),
    hash: row.hash,
    fixed: isFixed(row),
    task: owners.get(row.taskId) ?? null,
    updatedAt: row.updatedAt.toISOString(),
  };
}

type Owners = Map<string | null, StoredFile["task"]>;

async function ownersOf(db: Db, rows: FileRow[]): Promise<Owners> {
  const ids = [...new Set(rows.flatMap(({ taskId }) => taskId ?? []))];
  if (ids.length === 0) return new Map();
  const { id, projectId, number, title } = tasks;
  const found = await db.select({ id, projectId, number, title }).from(tasks).where(inArray(id, ids));
  return new Map(found.map((task) => [task.id, task]));
}

export async function viewsOf(db: Db, rows: FileRow[], scope?: Scope): Promise<StoredFile[]> {
  const owners = await ownersOf(db, rows);
  return rows.map((row) => present(row, owners, scope));
}

export async function viewOf(db: Db, row: FileRow, scope?: Scope): Promise<StoredFile> {
  return present(row, await ownersOf(db, [row]), scope);
}

import { FIRST_PERSON, scopes, TASKS_FOLDER } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import { UserError } from "../../base/errors.ts";
import { newId } from "../../base/ids.ts";
import { findProject } from "../../work/projects/queries.ts";
import { findTask } from "../../work/tasks/queries.ts";
import type { FileRow } from "./tables.ts";

/** A store, or a task's folder in one. */
export interface Scope {
  storeId: string;
  projectId: string | null;
  taskId: string | null;
  root: string;
}

export const INSTALLATION: Scope = { storeId: "installation", projectId: null, taskId: null, root: "" };
/** No route lists these. Each has a folder of its own, with no row, so that names never clash. */
export const UPLOADS: Scope = { storeId: "uploads", projectId: null, taskId: null, root: "" };

export function projectScope(projectId: string): Scope {
  return { storeId: projectId, projectId, taskId: null, root: "" };
}

export function taskScope(projectId: string, taskId: string): Scope {
  return { storeId: projectId, projectId, taskId, root: `${TASKS_FOLDER}/${taskId}` };
}

/** Where one upload waits. It is its person's alone. */
export const uploadScope = (personId: string): Scope => ({ ...UPLOADS, root: `${personId}.${newId()}` });

/** An upload that names nobody is older than people. */
export const uploaderOf = ({ root }: Scope): string => /^(.+)\./.exec(root)?.[1] ?? FIRST_PERSON;

export async function findScope(db: Db, name: string): Promise<Scope> {
  if (name === scopes.installation) return INSTALLATION;
  const [, kind, key = ""] = /^(project|task):(.+)$/s.exec(name) ?? [];
  if (kind === "project") return projectScope((await findProject(db, key)).id);
  if (kind === "task") return taskScope((await findTask(db, key)).projectId, key);
  throw new UserError("bad_scope", "Stored files belong to installation, project:NAME or task:ID.");
}

/** The narrowest scope that holds a row. */
export function scopeOf({ storeId, taskId, path }: FileRow): Scope {
  if (storeId === INSTALLATION.storeId) return INSTALLATION;
  if (storeId === UPLOADS.storeId) return { ...UPLOADS, root: path.slice(0, path.indexOf("/")) };
  return taskId === null ? projectScope(storeId) : taskScope(storeId, taskId);
}

export function scopeName({ storeId, projectId, taskId }: Scope): string {
  if (taskId !== null) return scopes.task(taskId);
  return projectId === null ? storeId : scopes.project(projectId);
}

export function isFixed(row: FileRow): boolean {
  const { projectId, root } = scopeOf(row);
  return projectId !== null && (row.path === TASKS_FOLDER || row.path === root);
}

import { BUILT_IN_PROJECT, isQuickTasks } from "@deskhand/protocol";
import { desc, eq, ne, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { DAY_MS } from "../../base/durations.ts";
import { TRIAL_PROJECT } from "../../work/projects/built-in.ts";
import { projects } from "../../work/projects/tables.ts";
import { tasks } from "../../work/tasks/tables.ts";

const RECENT_MS = 7 * DAY_MS;

/**
 * The projects in recent use, the latest first. A project is used when it is added, when it gets a task, and at the
 * time that `warmedAt` has for it.
 */
export async function recentProjects(db: Db, warmedAt: ReadonlyMap<string, number>): Promise<string[]> {
  const last = db
    .select({ createdAt: tasks.createdAt })
    .from(tasks)
    .where(eq(tasks.projectId, projects.id))
    .orderBy(desc(tasks.number))
    .limit(1)
    .as("last");
  const rows = await db
    .select({ id: projects.id, added: projects.createdAt, tasked: last.createdAt })
    .from(projects)
    .leftJoinLateral(last, sql`true`)
    .where(ne(projects.id, TRIAL_PROJECT.id));
  // A new person must not take the spare of a project that is in use.
  const addedAt = (id: string, added: Date) => (isQuickTasks(id) && id !== BUILT_IN_PROJECT.id ? 0 : Number(added));
  return rows
    .map(({ id, added, tasked }) => ({ id, at: Math.max(addedAt(id, added), Number(tasked), warmedAt.get(id) ?? 0) }))
    .filter(({ at }) => Date.now() - at < RECENT_MS)
    .sort((one, other) => other.at - one.at)
    .map(({ id }) => id);
}

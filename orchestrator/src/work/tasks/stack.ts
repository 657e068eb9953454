import type { Task } from "@deskhand/protocol";
import { and, arrayContains, type Column, eq, getTableColumns, ne, notInArray, or, type SQL, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import type { Db } from "../../base/db/db.ts";
import { restacks, type TaskRow, taskRepositories, tasks } from "./tables.ts";

// A task is stacked on another while its pinned base is that task's branch, and that task is not done.

/** The unfinished task whose working branch this is. */
export async function ownerOfBranch(db: Db, projectId: string, branch: string): Promise<TaskRow | undefined> {
  const [owner] = await db
    .select()
    .from(tasks)
    .where(and(eq(tasks.projectId, projectId), eq(tasks.branch, branch), ne(tasks.stage, "done")));
  return owner;
}

/** An unfinished task that works on a branch of a repository, or merges into it. */
export async function userOfBranch(db: Db, repositoryId: string, branch: string): Promise<TaskRow | undefined> {
  const uses = or(eq(tasks.branch, branch), eq(taskRepositories.baseBranch, branch));
  const [user] = await db
    .select(getTableColumns(tasks))
    .from(tasks)
    .innerJoin(taskRepositories, eq(taskRepositories.taskId, tasks.id))
    .where(and(eq(taskRepositories.repositoryId, repositoryId), ne(tasks.stage, "done"), uses))
    .limit(1);
  return user;
}

/** The unfinished tasks that are based on this one's branch, once for each repository, with this one's own base there. */
export async function tasksAbove(db: Db, { id, branch }: Pick<TaskRow, "id" | "branch">) {
  const own = alias(taskRepositories, "own");
  return db
    .select({ ...getTableColumns(tasks), repositoryId: own.repositoryId, onto: own.baseBranch })
    .from(own)
    .innerJoin(taskRepositories, eq(taskRepositories.repositoryId, own.repositoryId))
    .innerJoin(tasks, eq(tasks.id, taskRepositories.taskId))
    .where(
      and(eq(own.taskId, id), eq(taskRepositories.baseBranch, branch ?? ""), ne(tasks.id, id), ne(tasks.stage, "done")),
    )
    .orderBy(tasks.number);
}

/** The task below the one in this column, as the API shows it. */
export function stackedOnOf(taskId: Column): SQL<Task["stackedOn"]> {
  return sql`(select json_build_object('id', below.id, 'number', below.number, 'cancelled', below.stage = 'cancelled')
    from task_repositories p
    join tasks above on above.id = p.task_id and above.stage <> 'done'
    join tasks below on below.branch = p.base_branch and below.project_id = above.project_id
    where p.task_id = ${taskId} and below.id <> above.id and below.stage <> 'done' limit 1)`;
}

export interface RestackKey {
  taskId: string;
  repositoryId: string;
}

export const isRestack = ({ taskId, repositoryId }: RestackKey): SQL | undefined =>
  and(eq(restacks.taskId, taskId), eq(restacks.repositoryId, repositoryId));

export async function formerBasesOf(db: Db, key: RestackKey): Promise<string[]> {
  const [row] = await db.select().from(restacks).where(isRestack(key));
  return row?.formerBases ?? [];
}

/** The tasks that were based on this branch until its task was merged. */
export async function tasksThatStoodOn(db: Db, repositoryId: string, branch: string): Promise<string[]> {
  const rows = await db
    .select({ taskId: restacks.taskId })
    .from(restacks)
    .where(and(eq(restacks.repositoryId, repositoryId), arrayContains(restacks.formerBases, [branch])));
  return rows.map(({ taskId }) => taskId);
}

/** The tasks under way that have yet to be rebased, or of those only `taskId`. */
export async function dueRestacks(db: Db, taskId?: string): Promise<string[]> {
  const which = taskId === undefined ? undefined : eq(tasks.id, taskId);
  const rows = await db
    .selectDistinct({ id: tasks.id })
    .from(restacks)
    .innerJoin(tasks, eq(tasks.id, restacks.taskId))
    .innerJoin(
      taskRepositories,
      and(eq(taskRepositories.taskId, tasks.id), eq(taskRepositories.repositoryId, restacks.repositoryId)),
    )
    .where(and(sql`${restacks.due}`, notInArray(tasks.stage, ["backlog", "done", "cancelled"]), which));
  return rows.map(({ id }) => id);
}

/** Asks for a rebase, which leaves out the commits of `more` branches besides those that it already does. */
export async function wantRestack(tx: Db, key: RestackKey, more: string[]): Promise<void> {
  const set = { due: true, formerBases: [...new Set([...(await formerBasesOf(tx, key)), ...more])] };
  await tx
    .insert(restacks)
    .values({ ...key, ...set })
    .onConflictDoUpdate({ target: [restacks.taskId, restacks.repositoryId], set });
}

import { and, desc, eq, type SQL, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { repositoriesOf } from "../projects/queries.ts";
import { type RepositoryRow, repositories } from "../projects/tables.ts";
import { type TaskRow, taskRepositories, tasks } from "./tables.ts";

/** With the task's own `baseBranch` and `primary`, the primary one first. Empty until the task has pinned them. */
export async function pinnedRepositories(db: Db, taskId: string): Promise<RepositoryRow[]> {
  const { baseBranch, primary } = taskRepositories;
  const rows = await db
    .select({ repository: repositories, baseBranch, primary })
    .from(taskRepositories)
    .innerJoin(repositories, eq(repositories.id, taskRepositories.repositoryId))
    .where(eq(taskRepositories.taskId, taskId))
    .orderBy(desc(primary), repositories.createdAt, repositories.name);
  return rows.map(({ repository, ...pin }) => ({ ...repository, ...pin }));
}

/** Those that the task pinned. One that has yet to start, and a trial, have their project's. */
export async function repositoriesOfTask(
  db: Db,
  { id, projectId, branch, trial }: Pick<TaskRow, "id" | "projectId" | "branch" | "trial">,
): Promise<RepositoryRow[]> {
  const pinned = await pinnedRepositories(db, id);
  return pinned.length > 0 || (branch === null && !trial) ? pinned : repositoriesOf(db, projectId);
}

/** A project's repository as one task has it. */
export async function asPinned(db: Db, taskId: string, repository: RepositoryRow): Promise<RepositoryRow> {
  const [pin] = await db
    .select({ baseBranch: taskRepositories.baseBranch, primary: taskRepositories.primary })
    .from(taskRepositories)
    .where(and(eq(taskRepositories.taskId, taskId), eq(taskRepositories.repositoryId, repository.id)));
  return { ...repository, ...pin };
}

/** Every branch of a repository that some task is based on. */
export async function pinnedBases(db: Db, repositoryId: string): Promise<string[]> {
  const rows = await db
    .selectDistinct({ name: taskRepositories.baseBranch })
    .from(taskRepositories)
    .where(eq(taskRepositories.repositoryId, repositoryId));
  return rows.map(({ name }) => name);
}

/** In a query of tasks, the base branch of the first of `repositoriesOfTask`. */
export const baseOfTask: SQL<string | null> = sql`case when ${tasks.branch} is not null then coalesce(
  (select p.base_branch from task_repositories p where p.task_id = ${tasks.id} and p.is_primary),
  (select r.base_branch from repositories r
    where r.project_id = ${tasks.projectId} and r.is_primary and r.removed_at is null limit 1)) end`;

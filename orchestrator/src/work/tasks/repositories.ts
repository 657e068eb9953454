import { and, desc, eq, type SQL, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { repositoriesOf } from "../projects/queries.ts";
import { type RepositoryRow, repositories } from "../projects/tables.ts";
import { restacks, type TaskRow, taskRepositories, tasks } from "./tables.ts";

/** A repository as one task has it, with the task's own `baseBranch` and `primary`. */
export type TaskRepository = RepositoryRow & Pick<typeof taskRepositories.$inferSelect, "continuedFrom">;

const pin = {
  baseBranch: taskRepositories.baseBranch,
  primary: taskRepositories.primary,
  continuedFrom: taskRepositories.continuedFrom,
};

/** The primary one first. Empty until the task has pinned them. */
export async function pinnedRepositories(db: Db, taskId: string): Promise<TaskRepository[]> {
  const rows = await db
    .select({ repository: repositories, ...pin })
    .from(taskRepositories)
    .innerJoin(repositories, eq(repositories.id, taskRepositories.repositoryId))
    .where(eq(taskRepositories.taskId, taskId))
    .orderBy(desc(pin.primary), repositories.createdAt, repositories.name);
  return rows.map(({ repository, ...pinned }) => ({ ...repository, ...pinned }));
}

/** Those that the task pinned. A reviewer has its task's. One that has yet to start, and a trial, have their project's. */
export async function repositoriesOfTask(
  db: Db,
  { id, projectId, branch, trial, reviewOf }: Pick<TaskRow, "id" | "projectId" | "branch" | "trial" | "reviewOf">,
): Promise<TaskRepository[]> {
  const pinned = await pinnedRepositories(db, reviewOf ?? id);
  if (pinned.length > 0 || (branch === null && !trial)) return pinned;
  return (await repositoriesOf(db, projectId)).map((repository) => ({ ...repository, continuedFrom: null }));
}

/** A project's repository as one task has it. */
export async function asPinned(db: Db, taskId: string, repository: RepositoryRow): Promise<TaskRepository> {
  const [pinned] = await db
    .select(pin)
    .from(taskRepositories)
    .where(and(eq(taskRepositories.taskId, taskId), eq(taskRepositories.repositoryId, repository.id)));
  return { ...repository, continuedFrom: null, ...pinned };
}

/** Every branch of a repository that some task is based on, or was before the task below it was merged. */
export async function pinnedBases(db: Db, repositoryId: string): Promise<string[]> {
  const rows = await db
    .selectDistinct({ name: taskRepositories.baseBranch })
    .from(taskRepositories)
    .where(eq(taskRepositories.repositoryId, repositoryId))
    .union(
      db
        .select({ name: sql<string>`unnest(${restacks.formerBases})` })
        .from(restacks)
        .where(eq(restacks.repositoryId, repositoryId)),
    );
  return rows.map(({ name }) => name);
}

/** In a query of tasks, the base branch of the first of `repositoriesOfTask`. */
export const baseOfTask: SQL<string | null> = sql`case when ${tasks.branch} is not null then coalesce(
  (select p.base_branch from task_repositories p where p.task_id = ${tasks.id} and p.is_primary),
  (select r.base_branch from repositories r
    where r.project_id = ${tasks.projectId} and r.is_primary and r.removed_at is null limit 1)) end`;

import { eq } from "drizzle-orm";
import type { StagedTask } from "../aggregate/lock.ts";
import { repositoriesOf } from "../projects/queries.ts";
import type { RepositoryRow } from "../projects/tables.ts";
import { pinnedRepositories } from "../tasks/repositories.ts";
import { taskRepositories } from "../tasks/tables.ts";
import { addNotice } from "../threads/entries.ts";

/** Replaces what the task has pinned. The first is its primary repository. */
export async function pinRepositories(
  task: StagedTask,
  wanted: Pick<RepositoryRow, "id" | "baseBranch">[],
): Promise<void> {
  await task.tx.delete(taskRepositories).where(eq(taskRepositories.taskId, task.id));
  const rows = wanted.map(({ id, baseBranch }, index) => ({
    taskId: task.id,
    repositoryId: id,
    baseBranch,
    primary: index === 0,
  }));
  if (rows.length > 0) await task.tx.insert(taskRepositories).values(rows);
  task.changed();
}

/**
 * For a task that starts or is resumed. It keeps what it has pinned, and otherwise takes what its project has now.
 * Nothing can be pushed to a removed repository, so that gives way to the one attached under its name, or goes.
 */
export async function pinForWork(task: StagedTask): Promise<void> {
  const pinned = await pinnedRepositories(task.tx, task.id);
  if (pinned.length > 0 && pinned.every(({ removedAt }) => removedAt === null)) return;
  if (pinned.length === 0 && (await task.read()).branch === null) return;

  const attached = await repositoriesOf(task.tx, task.projectId);
  const kept: RepositoryRow[] = [];
  for (const { name, baseBranch } of pinned) {
    const current = attached.find((repository) => repository.name === name);
    if (current) kept.push({ ...current, baseBranch });
    else await addNotice(task, "warning", `${name} was removed from the project, so this task goes on without it.`);
  }
  await pinRepositories(task, kept.length > 0 ? kept : attached);
}

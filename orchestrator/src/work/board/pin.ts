import { and, eq, ne } from "drizzle-orm";
import type { LockedBoard, StagedTask } from "../aggregate/lock.ts";
import { repositoriesOf } from "../projects/queries.ts";
import type { RepositoryRow } from "../projects/tables.ts";
import { pinnedRepositories, type TaskRepository } from "../tasks/repositories.ts";
import { taskRepositories, tasks } from "../tasks/tables.ts";
import { addNotice } from "../threads/entries.ts";
import { nameLate, pinContinued, stopContinuing } from "./branch.ts";

export type Pin = Pick<TaskRepository, "id" | "baseBranch">;

/** Replaces what the task has pinned, with a working branch of its own. The first is its primary repository. */
export async function pinRepositories(task: StagedTask, wanted: Pin[]): Promise<void> {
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
  // Nobody has checked that a branch of that name may be continued in any other repository.
  const continues = pinned.some(({ continuedFrom }) => continuedFrom !== null);
  const kept: TaskRepository[] = [];
  for (const { name, url, baseBranch, continuedFrom } of pinned) {
    const current = attached.find((repository) => repository.name === name);
    if (current?.url === url) kept.push({ ...current, baseBranch, continuedFrom });
    else if (current && !continues) kept.push({ ...current, continuedFrom: null });
    else await addNotice(task, "warning", `${name} was removed from the project, so this task goes on without it.`);
  }
  if (kept.length === 0 && (await stopContinuing(task))) await nameLate(task);
  await pinRepositories(task, kept.length > 0 ? kept : attached);
  for (const repository of kept) if (repository.continuedFrom !== null) await pinContinued(task, repository);
}

/** For a base branch that was renamed upstream. A finished task keeps the name that it merged into. */
export async function followRename(board: LockedBoard, repository: RepositoryRow, to: string): Promise<void> {
  const { id, name, baseBranch: from } = repository;
  const isPin = and(eq(taskRepositories.repositoryId, id), eq(taskRepositories.baseBranch, from));
  const unfinished = await board.unit.tx
    .select({ taskId: tasks.id })
    .from(taskRepositories)
    .innerJoin(tasks, eq(tasks.id, taskRepositories.taskId))
    .where(and(isPin, ne(tasks.stage, "done")));
  for (const { taskId } of unfinished) {
    const task = await board.lock(taskId);
    await task.tx
      .update(taskRepositories)
      .set({ baseBranch: to })
      .where(and(isPin, eq(taskRepositories.taskId, taskId)));
    await addNotice(task, "info", `The branch ${from} of ${name} is now ${to}, so this task merges into ${to}.`);
    task.changed();
  }
}

import { and, eq, isNotNull } from "drizzle-orm";
import type { StagedTask } from "../aggregate/lock.ts";
import { nameBranch } from "../aggregate/task.ts";
import { findSettings } from "../projects/queries.ts";
import { markOf, namesOf } from "../tasks/naming.ts";
import type { TaskRepository } from "../tasks/repositories.ts";
import { taskRepositories } from "../tasks/tables.ts";
import { addNotice } from "../threads/entries.ts";

/** Records that the working branch was there before the task, in one of the repositories that it has pinned. */
export async function pinContinued(
  task: StagedTask,
  { id, baseBranch, continuedFrom }: Pick<TaskRepository, "id" | "baseBranch" | "continuedFrom">,
): Promise<void> {
  await task.tx
    .update(taskRepositories)
    .set({ baseBranch, continuedFrom })
    .where(and(eq(taskRepositories.taskId, task.id), eq(taskRepositories.repositoryId, id)));
}

/** For a task that has lost all its repositories. True if it continued a branch in one. */
export async function stopContinuing(task: StagedTask): Promise<boolean> {
  const { rowCount } = await task.tx
    .update(taskRepositories)
    .set({ continuedFrom: null })
    .where(and(eq(taskRepositories.taskId, task.id), isNotNull(taskRepositories.continuedFrom)));
  if (!rowCount) return false;
  const { branch } = await task.read();
  await addNotice(task, "warning", `This task no longer continues ${branch}, since that repository was removed.`);
  return true;
}

/** For a task whose number was chosen with these repositories out of sight, so the plain names may be someone else's. */
export async function nameLate(task: StagedTask): Promise<void> {
  const { number, title } = await task.read();
  const { branchPattern: pattern } = await findSettings(task.tx, task.projectId);
  await nameBranch(task, namesOf(number, title, { pattern, mark: markOf(task.projectId), branches: [] }));
}

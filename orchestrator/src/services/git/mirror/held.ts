import { and, eq } from "drizzle-orm";
import type { RepositoryRow } from "../../../work/projects/tables.ts";
import { type TaskRow, taskRepositories, tasks } from "../../../work/tasks/tables.ts";
import type { Context } from "../context/context.ts";
import { SPECS_BRANCH } from "../core/refs.ts";
import { type BranchRow, branches } from "../core/tables.ts";

/** A branch, with what matters of the task that holds it. */
export interface Held {
  branch: BranchRow;
  stage: TaskRow["stage"];
  continuedFrom: string | null;
}

/** A working branch is the newest task's, where one continues the branch of another that is done. */
export async function heldIn({ db }: Context, { id }: RepositoryRow): Promise<Held[]> {
  const rows = await db
    .select({ branch: branches, stage: tasks.stage, continuedFrom: taskRepositories.continuedFrom })
    .from(branches)
    .innerJoin(tasks, eq(tasks.id, branches.taskId))
    .leftJoin(taskRepositories, and(eq(taskRepositories.taskId, tasks.id), eq(taskRepositories.repositoryId, id)))
    .where(eq(branches.repositoryId, id))
    .orderBy(tasks.serial);
  const newest = new Map(rows.map((row) => [row.branch.name, row]));
  return rows.filter((row) => row.branch.name === SPECS_BRANCH || newest.get(row.branch.name) === row);
}

/** Until a task pushes to the branch that it continues, whatever that gains is someone else's. */
export async function followOwner(
  { db }: Context,
  { branch, stage, continuedFrom }: Held,
  upstream: string | undefined,
): Promise<void> {
  if (!continuedFrom || !upstream || upstream === continuedFrom || branch.commit || stage === "done") return;
  await db
    .update(taskRepositories)
    .set({ continuedFrom: upstream })
    .where(and(eq(taskRepositories.taskId, branch.taskId), eq(taskRepositories.repositoryId, branch.repositoryId)));
}

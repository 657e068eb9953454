import { MAX_LISTED_COMMITS } from "@deskhand/protocol";
import { and, eq } from "drizzle-orm";
import type { RepositoryRow } from "../../../work/projects/tables.ts";
import { type TaskRow, taskRepositories, tasks } from "../../../work/tasks/tables.ts";
import type { Context } from "../context/context.ts";
import { SPECS_BRANCH, upstreamRef } from "../core/refs.ts";
import { type BranchRow, branches } from "../core/tables.ts";

/** A branch, with what matters of the task that holds it. */
export interface Held {
  branch: BranchRow;
  stage: TaskRow["stage"];
  continuedFrom: string | null;
  baseBranch: string | null;
}

/** A working branch is the newest task's, where one continues the branch of another that is done. */
export async function heldIn({ db }: Context, { id }: RepositoryRow): Promise<Held[]> {
  const { continuedFrom, baseBranch } = taskRepositories;
  const rows = await db
    .select({ branch: branches, stage: tasks.stage, continuedFrom, baseBranch })
    .from(branches)
    .innerJoin(tasks, eq(tasks.id, branches.taskId))
    .leftJoin(taskRepositories, and(eq(taskRepositories.taskId, tasks.id), eq(taskRepositories.repositoryId, id)))
    .where(eq(branches.repositoryId, id))
    .orderBy(tasks.serial);
  const newest = new Map(rows.map((row) => [row.branch.name, row]));
  return rows.filter((row) => row.branch.name === SPECS_BRANCH || newest.get(row.branch.name) === row);
}

/** Notes what a branch has gained from other people. Until a task pushes to one that it continues, that is all of it. */
export async function followOwner(context: Context, held: Held, upstream: string | undefined): Promise<void> {
  const { branch, stage, continuedFrom, baseBranch } = held;
  if (!upstream || upstream === continuedFrom || stage === "done" || branch.sent.includes(upstream)) return;
  const { db } = context;
  const { taskId, repositoryId, name } = branch;
  const isRow = and(eq(branches.taskId, taskId), eq(branches.repositoryId, repositoryId), eq(branches.name, name));
  // Read after the ref: a push is recorded as sent before it moves that.
  const [row] = await db.select().from(branches).where(isRow);
  if (continuedFrom && !row?.commit) {
    await db
      .update(taskRepositories)
      .set({ continuedFrom: upstream })
      .where(and(eq(taskRepositories.taskId, taskId), eq(taskRepositories.repositoryId, repositoryId)));
    return;
  }
  if (!row || row.sent.includes(upstream) || row.others.includes(upstream)) return;
  const known = [continuedFrom ?? row.start, ...row.sent, baseBranch && upstreamRef(baseBranch)].flatMap(
    (id) => id ?? [],
  );
  const range = [`--max-count=${MAX_LISTED_COMMITS}`, upstream, "--not", ...known];
  const added = await context.mirror(repositoryId).run(["rev-list", "--ignore-missing", ...range, "--"]);
  const others = [...new Set([...added.split("\n").filter(Boolean), ...row.others])].slice(0, MAX_LISTED_COMMITS);
  await db.update(branches).set({ others }).where(isRow);
}

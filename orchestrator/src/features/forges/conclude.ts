import { and, eq, isNull } from "drizzle-orm";
import { repositories } from "../../work/projects/tables.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { workOf } from "../../work/tasks/stages.ts";
import { createReporter } from "../../work/threads/reporter.ts";
import { openObjects } from "../changes/objects.ts";
import type { Context } from "./context.ts";
import { pullRequests } from "./tables.ts";
import { unmergedWork } from "./work.ts";

/** Moves a task to done once its pull requests are all merged, and no other repository has work left. */
export async function conclude(context: Context, taskId: string): Promise<void> {
  const { db, bus, git, transact, workflow } = context;
  const { repositoryId, state, head } = pullRequests;
  const rows = await db
    .select({ repositoryId, state, head })
    .from(pullRequests)
    .innerJoin(repositories, eq(repositories.id, repositoryId))
    .where(and(eq(pullRequests.taskId, taskId), isNull(repositories.removedAt)));
  if (rows.length === 0 || rows.some(({ state }) => state !== "merged")) return;
  const task = await findTask(db, taskId);
  if (workOf(task.stage) !== "implementing") return;

  // Tasks that wait for this one start from the base branch, which must have the merge by then.
  await git.refresh(task.projectId);
  const left = await unmergedWork(context, task);
  if (left.some(({ repository }) => !rows.some(({ repositoryId }) => repositoryId === repository.id))) return;

  const pushes = (await git.pushesOf([taskId])).get(taskId) ?? [];
  for (const { repository, head } of left) {
    const merged = rows.find(({ repositoryId }) => repositoryId === repository.id)?.head;
    const objects = openObjects(git, repository.id);
    if (!merged || !(await git.resolve(repository, merged)) || (await objects.contains(merged, head))) continue;
    const refused = pushes.some(
      ({ repositoryId, branch, state }) =>
        repositoryId === repository.id && branch === task.branch && state !== "pending",
    );
    const where = refused
      ? `Upstream has not taken them, so they are only in Deskhand. Once it will, run "deskhand task push ${taskId}".`
      : "They stay on that branch.";
    const text = `${task.branch} of ${repository.name} has commits after the one that was merged. ${where}`;
    await createReporter(transact).notice(taskId, "warning", text, `pull-left:${repository.id}`);
  }
  await workflow.merged(taskId);
  bus.publish({ type: "changed", topic: "changes", id: taskId });
}

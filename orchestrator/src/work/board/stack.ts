import { describeStack } from "@deskhand/protocol";
import { and, eq } from "drizzle-orm";
import type { StagedTask } from "../aggregate/lock.ts";
import { formerBasesOf, tasksAbove, wantRestack } from "../tasks/stack.ts";
import { restacks, taskRepositories } from "../tasks/tables.ts";
import { addNotice } from "../threads/entries.ts";

/**
 * Gives the tasks above this one its own base, in the transaction that ends it. A deleted task's commits landed
 * nowhere, so they stay in those tasks as part of their work.
 */
export async function handDown(task: StagedTask, how: "merged" | "deleted"): Promise<void> {
  const below = await task.read();
  if (below.stage === "done" || below.branch === null) return;
  for (const { id: taskId, repositoryId, onto, stage } of await tasksAbove(task.tx, below)) {
    const above = await task.board.lock(taskId);
    await task.tx
      .update(taskRepositories)
      .set({ baseBranch: onto })
      .where(and(eq(taskRepositories.taskId, taskId), eq(taskRepositories.repositoryId, repositoryId)));
    const begun = stage !== "backlog" || (await above.read()).forkOf !== null;
    if (begun) {
      const inherited = await formerBasesOf(task.tx, { taskId: task.id, repositoryId });
      await wantRestack(task.tx, { taskId, repositoryId }, how === "merged" ? [...inherited, below.branch] : inherited);
    }
    const kept =
      how === "deleted" && begun ? ` The commits that it has from #${below.number} now count as its own.` : "";
    const text = `#${below.number} was ${how}, so this task's base is now ${onto}.${kept}`;
    await addNotice(above, how === "merged" ? "info" : "warning", text, `handed-down:${task.id}:${onto}`);
    above.changed();
  }
}

/** Tells the tasks above that this one was cancelled or resumed, which their views show. */
export async function tellAbove(task: StagedTask): Promise<void> {
  const below = await task.read();
  for (const id of new Set((await tasksAbove(task.tx, below)).map(({ id }) => id))) {
    const above = await task.board.lock(id);
    above.changed();
    if (below.stage !== "cancelled") continue;
    await addNotice(above, "warning", describeStack({ stackedOn: { ...below, cancelled: true } }) ?? "");
  }
}

/** A fork has its source's commits, and so the same rebase ahead of it. Earlier commits may lack one that was made. */
export async function inheritRestacks(fork: StagedTask, sourceId: string, isEarlier = false): Promise<void> {
  for (const row of await fork.tx.select().from(restacks).where(eq(restacks.taskId, sourceId))) {
    await fork.tx.insert(restacks).values({ ...row, taskId: fork.id, due: row.due || isEarlier, staleHead: null });
  }
}

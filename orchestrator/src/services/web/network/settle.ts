import type { Unit } from "../../../base/db/transact.ts";
import { advance, aim } from "../../../work/board/board.ts";
import { lockTask, want } from "../../../work/sandboxes/store.ts";
import { findTask } from "../../../work/tasks/queries.ts";
import { workOf } from "../../../work/tasks/stages.ts";
import { addMessage } from "../../../work/threads/entries.ts";
import { answer, openTurn } from "./cards.ts";
import { judge, type Policy } from "./policy.ts";
import { destinationOfRow, pendingOf } from "./queries.ts";

/** Answers each pending host that the policy now has an answer for. It expects the project's and the task's lock. */
export async function settlePending(
  unit: Unit,
  taskId: string,
  policy: Policy,
  isHeld: (host: string) => boolean,
): Promise<void> {
  const turnId = await openTurn(unit.tx, taskId);
  const missed: string[] = [];
  for (const row of await pendingOf(unit.tx, taskId)) {
    const verdict = judge(policy, destinationOfRow(row));
    if (verdict.do === "hold") continue;
    await answer(unit, row, verdict.do === "refuse" ? "deny" : verdict.by === "task" ? "task" : "project");
    // A browser holds on long after the agent that opened the page has stopped waiting for it.
    const agentLeft = row.turnId !== null && row.turnId !== turnId;
    if (verdict.do === "pass" && (agentLeft || !isHeld(row.host))) missed.push(row.host);
  }
  if (missed.length > 0) await tellToRetry(unit, taskId, missed);
}

async function tellToRetry(unit: Unit, taskId: string, hosts: string[]): Promise<void> {
  const task = await findTask(unit.tx, taskId);
  if (task.trial || !workOf(task.stage)) return;
  const text = `Web access to ${hosts.join(", ")} is now allowed. Try again whatever failed while it waited for that.`;
  await addMessage(unit, taskId, { author: "deskhand", mode: "queue", text });
  // A sandbox that a person stopped keeps the message for when it is resumed.
  if ((await lockTask(unit.tx, taskId)).wanted === "stopped") return;
  await aim(unit, task, "message");
  await want(unit, taskId, "running");
  await advance(unit, task.projectId);
}

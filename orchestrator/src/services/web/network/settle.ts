import type { StagedTask } from "../../../work/aggregate/lock.ts";
import { rouse } from "../../../work/board/board.ts";
import { workOf } from "../../../work/tasks/stages.ts";
import { addMessage } from "../../../work/threads/entries.ts";
import { openTurn } from "../../../work/turns/queries.ts";
import { answer } from "./cards.ts";
import { judge, type Policy } from "./policy.ts";
import { destinationOfRow, pendingOf } from "./queries.ts";

/** Answers each pending host that the policy now has an answer for. */
export async function settlePending(
  task: StagedTask,
  policy: Policy,
  isHeld: (host: string) => boolean,
): Promise<void> {
  const turn = await openTurn(task.tx, task.id);
  const missed: string[] = [];
  for (const row of await pendingOf(task.tx, task.id)) {
    const verdict = judge(policy, destinationOfRow(row));
    if (verdict.do === "hold") continue;
    await answer(task, row, verdict.do === "refuse" ? "deny" : verdict.by === "task" ? "task" : "project");
    // A browser holds on long after the agent that opened the page has stopped waiting for it.
    const agentLeft = row.turnId !== null && row.turnId !== turn?.id;
    if (verdict.do === "pass" && (agentLeft || !isHeld(row.host))) missed.push(row.host);
  }
  if (missed.length > 0) await tellToRetry(task, missed);
}

async function tellToRetry(task: StagedTask, hosts: string[]): Promise<void> {
  const { trial, stage } = await task.read();
  if (trial || !workOf(stage)) return;
  const text = `Web access to ${hosts.join(", ")} is now allowed. Try again whatever failed while it waited for that.`;
  await addMessage(task, { author: "deskhand", mode: "queue", text });
  // A sandbox that a person stopped keeps the message for when it is resumed.
  if (task.sandbox.wanted !== "stopped") await rouse(task, "message");
}

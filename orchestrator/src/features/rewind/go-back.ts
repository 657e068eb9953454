import { parseChecklist } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import { SPECS_BRANCH } from "../../services/git/context/git.ts";
import { recordPush, recordRewind } from "../../services/git/pushes/rows.ts";
import type { StagedTask } from "../../work/aggregate/lock.ts";
import { changeSandbox } from "../../work/aggregate/sandbox.ts";
import { recordChecklist, returnTo } from "../../work/aggregate/task.ts";
import { record } from "../../work/audit/record.ts";
import { rouse } from "../../work/board/board.ts";
import { addNotice, openEntries } from "../../work/threads/entries.ts";
import { abandon, REWIND_KEY, revive, type Stretch } from "../../work/turns/abandon.ts";
import { lastTurn } from "../../work/turns/queries.ts";
import { abandonTurn, dropRetry, markConcluded, markMessage } from "../../work/turns/store.ts";
import { type RewindRow, rewinds } from "./tables.ts";
import { assertRewindable, type WayBack } from "./way-back.ts";

/** Something changed after the way back was worked out, so that has to be done again. */
export class Overtaken extends Error {}

const NOTHING: Stretch = { entries: [], turns: [] };

interface Decided extends WayBack {
  /** The sandbox's attempt whose work was checkpointed. */
  attempt: number;
  /** `tasks.md`, as it will be. */
  checklist: string | null;
  /** It is an undo that takes away what a person has changed since the rewind. */
  hasHandwork: boolean;
}

/** The one transaction in which a task goes back: its branches, plan, thread and stage together. */
export async function goBack(task: StagedTask, rewind: RewindRow, way: Decided): Promise<void> {
  const { tx } = task;
  const { target, after, branches, plan, stage, approvedCommit, attempt, checklist } = way;
  const left = await task.read();
  assertRewindable(left);
  if (task.sandbox.attempt !== attempt) throw new Overtaken();
  for (const { seen, row } of branches) if (!(await recordRewind(tx, seen, row))) throw new Overtaken();
  if (plan?.commit) {
    await recordPush(tx, { taskId: task.id, repositoryId: plan.repository.id, name: SPECS_BRANCH }, plan.commit);
  }

  const last = await closeTurn(task);
  const withdrawn = await withdraw(task, rewind.askedSeq);
  const { abandoned: revived = NOTHING, revived: again = NOTHING } = target.undone?.departure ?? {};
  const abandoned = await abandon(task, after, { ...again, entries: [...again.entries, ...withdrawn] });
  await revive(task, revived);
  await returnTo(task, { stage, approvedCommit });
  if (plan?.commit) await recordChecklist(task, checklist === null ? null : parseChecklist(checklist), null);
  if ((await openEntries(tx, task.id)).length > 0) await rouse(task, "message");
  await changeSandbox(task, { rewinding: "placing" });

  const text = target.turn ? `Rewound to before turn ${target.turn.number}.` : "The rewind was undone.";
  await addNotice(task, "info", text, REWIND_KEY + rewind.id);
  await record(task.unit, "task.rewind", text, { task: task.id });
  const departure = {
    ...{ stage: left.stage, approvedCommit: left.approvedCommit },
    ...{ specs: plan?.seen ?? null, specsAfter: plan?.commit ?? plan?.seen ?? null },
    ...{ lastSeq: (await task.read()).lastSeq, lastTurn: last, abandoned, revived },
  };
  const heads = Object.fromEntries(branches.flatMap(({ repository, head }) => (head ? [[repository.name, head]] : [])));
  const state = target.turn || abandoned.turns.length > 0 || way.hasHandwork ? "undoable" : "final";
  await tx
    .update(rewinds)
    .set({ state, attempt, heads, departure, checkpoint: target.checkpoint })
    .where(eq(rewinds.id, rewind.id));
  if (target.undone) await tx.update(rewinds).set({ state: "final" }).where(eq(rewinds.id, target.undone.id));
}

/** A sandbox that is not running may have a turn that it would take up again. Returns the last turn's number. */
async function closeTurn(task: StagedTask): Promise<number> {
  const turn = await lastTurn(task.tx, task.id);
  if (turn?.state === "open") await abandonTurn(task, turn);
  if (turn && turn.state !== "concluded") await markConcluded(task, turn);
  if (turn?.retryAt) await dropRetry(task, turn);
  return turn?.number ?? 0;
}

/** Withdraws the messages that wait, except what a person has written since asking for the rewind. */
async function withdraw(task: StagedTask, askedSeq: number): Promise<number[]> {
  const stale = (await openEntries(task.tx, task.id)).filter(
    ({ seq, detail }) => seq <= askedSeq || detail.kind !== "message" || detail.author !== "person",
  );
  for (const row of stale) await markMessage(task, row, { delivery: "withdrawn" });
  return stale.map(({ seq }) => seq);
}

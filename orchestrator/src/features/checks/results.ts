import { isDeepStrictEqual } from "node:util";
import type { Actor, TaskCheck } from "@deskhand/protocol";
import { and, eq } from "drizzle-orm";
import { conflict } from "../../base/errors.ts";
import type { Transact } from "../../base/events/transact.ts";
import { createLocks } from "../../base/locks.ts";
import { type LockedTask, withTask } from "../../work/aggregate/lock.ts";
import { rouse, withStages } from "../../work/board/board.ts";
import { findTask } from "../../work/tasks/queries.ts";
import type { TaskRow } from "../../work/tasks/tables.ts";
import { addMessage, addNotice } from "../../work/threads/entries.ts";
import { decide, type Event, isBlamed, type Run } from "./decide.ts";
import type { Logs } from "./logs.ts";
import { describeRun, failureMessage } from "./message.ts";
import { agentOf, type ObserveNeeds, observe } from "./observe.ts";
import { checkLogs, checkRuns } from "./tables.ts";

export interface ResultsNeeds extends ObserveNeeds {
  transact: Transact;
}

/** The one writer of a task's run. */
export interface Results {
  /** Brings the run into line with the task's branch and its project's checks, and returns it. */
  update(taskId: string, event?: Event): Promise<Run | null>;
  /** A person hands the failures to the agent, whose rounds begin again. */
  send(taskId: string, by: Actor): Promise<Run>;
}

function announceEnd(task: LockedTask, before: Run | null, { id, pending, checks }: Run): void {
  if (pending || !before?.pending || before.id !== id || checks.some(({ stale }) => stale)) return;
  const states = checks.map(({ name, state }) => ({ name, state }));
  task.announce({ type: "checks.ended", commit: checks[0]?.commit ?? "", checks: states });
}

export function createResults(
  needs: ResultsNeeds,
  logs: Logs,
  onUpdate: (taskId: string, run: Run | null) => void,
): Results {
  const { db, transact } = needs;
  const inTurn = createLocks();

  async function write(task: LockedTask, before: Run | null, run: Run | null): Promise<void> {
    const { id: taskId, tx } = task;
    task.changed();
    if (run?.id !== before?.id) {
      // The base branch's logs go with its results, which outlast a run.
      await tx
        .delete(checkLogs)
        .where(and(eq(checkLogs.taskId, taskId), run?.base ? eq(checkLogs.onBase, false) : undefined));
    }
    if (!run) return void (await tx.delete(checkRuns).where(eq(checkRuns.taskId, taskId)));
    announceEnd(task, before, run);
    await tx
      .insert(checkRuns)
      .values({ taskId, ...run })
      .onConflictDoUpdate({ target: checkRuns.taskId, set: run });
  }

  const announce = (task: LockedTask, { id, checks }: Run) =>
    addNotice(
      task,
      checks.every(({ state }) => state === "passed") ? "info" : "warning",
      describeRun(checks),
      `checks:${id}`,
    );

  /**
   * With the results in one transaction, so that the task is never seen as waiting for a person in between. False, with
   * nothing written, if a person has stepped in since the decision.
   */
  async function tell(task: TaskRow, before: Run | null, run: Run, failed: TaskCheck[], by?: Actor): Promise<boolean> {
    const read = async (check: TaskCheck) => ({
      check,
      log: (await logs.read({ taskId: task.id, name: check.name, onBase: false })).text,
    });
    const repeated = !by && before?.pending === false && before.toldSeq !== null;
    const text = failureMessage(await Promise.all(failed.map(read)), repeated);
    return withStages(
      transact,
      task,
      async (locked) => {
        if (!by && !(await agentOf(locked.tx, task.id)).mayTell) return false;
        await announce(locked, run);
        const { entry } = await addMessage(locked, { author: "deskhand", mode: "queue", text });
        await write(locked, before, { ...run, toldSeq: entry.seq });
        await rouse(locked, "message");
        return true;
      },
      by,
    );
  }

  async function update(taskId: string, event: Event): Promise<Run | null> {
    const task = await findTask(db, taskId);
    const situation = await observe(needs, task);
    if (!situation) return null;
    if (event.type === "again" && situation.busy) {
      throw conflict("still_working", "The agent is still working. Its commits are checked when its turn ends.");
    }
    const before = situation.run;
    const { run, tell: isTelling } = decide(situation, event);
    if (isDeepStrictEqual(run, before)) return run;
    if (run && isTelling)
      return (await tell(task, before, run, run.checks.filter(isBlamed))) ? run : update(taskId, event);
    await withTask(transact, taskId, async (locked) => {
      await write(locked, before, run);
      if (event.type === "results" && run?.checks === event.checks && !run.pending) await announce(locked, run);
    });
    return run;
  }

  return {
    update: (taskId, event = { type: "look" }) =>
      inTurn(taskId, async () => {
        const run = await update(taskId, event);
        onUpdate(taskId, run);
        return run;
      }),
    send: (taskId, by) =>
      inTurn(taskId, async () => {
        const run = await update(taskId, { type: "look" });
        const failed = run?.checks.filter(({ state, stale }) => state === "failed" && !stale) ?? [];
        if (!run || failed.length === 0) {
          throw conflict(
            "no_failed_check",
            "No check has failed on the task's newest commit, so there is nothing to send.",
          );
        }
        await tell(await findTask(db, taskId), run, { ...run, rounds: 1 }, failed, by);
        return run;
      }),
  };
}

import type { Db } from "../../base/db/db.ts";
import type { Transact } from "../../base/events/transact.ts";
import { type LockedTask, withTask } from "../../work/aggregate/lock.ts";
import { aim, withStages } from "../../work/board/board.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { workOf } from "../../work/tasks/stages.ts";
import { addNotice, openEntries } from "../../work/threads/entries.ts";
import { lastTurn } from "../../work/turns/queries.ts";
import { markConcluded } from "../../work/turns/store.ts";

interface Dependencies {
  db: Db;
  transact: Transact;
  hasPlan(taskId: string): Promise<boolean>;
  /** Looks at what a turn has left, before anyone is told that it is ready. Never rejects. */
  afterWork(taskId: string): Promise<void>;
}

/** Lets a turn that has ended move its task on to review. */
export async function concludeTurn({ db, transact, hasPlan, afterWork }: Dependencies, taskId: string): Promise<void> {
  const turn = await lastTurn(db, taskId);
  if (turn?.state !== "ended") return;
  const { projectId, branch } = await findTask(db, taskId);
  if (branch !== null && turn.stage === "implementing") await afterWork(taskId);
  const completed = turn.outcome === "completed";
  const reviewable = completed && branch !== null && (turn.stage === "planning" ? await hasPlan(taskId) : turn.changed);

  /** False when there is nothing more to do. */
  async function conclude(task: LockedTask): Promise<boolean> {
    const current = await lastTurn(task.tx, taskId);
    if (current?.state !== "ended") return false;
    await markConcluded(task, current);
    return workOf((await task.read()).stage) === current.stage && (await openEntries(task.tx, taskId)).length === 0;
  }

  if (reviewable) {
    return withStages(transact, { id: taskId, projectId }, async (task) => {
      if (await conclude(task)) await aim(task, turn.stage === "planning" ? "planned" : "implemented");
    });
  }
  await withTask(transact, taskId, async (task) => {
    if (!(await conclude(task)) || !completed || turn.stage !== "planning") return;
    const text =
      "The turn ended without a plan (requirements.md, design.md and tasks.md), so the task stays in planning.";
    await addNotice(task, "warning", text);
  });
}

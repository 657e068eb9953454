import type { Db } from "../../base/db/db.ts";
import type { Transact } from "../../base/db/transact.ts";
import { advance, aim } from "../../work/board/board.ts";
import { lockTask } from "../../work/sandboxes/store.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { workOf } from "../../work/tasks/stages.ts";
import { lockProject } from "../../work/tasks/store.ts";
import { addNotice, openEntries } from "../../work/threads/entries.ts";
import { lastTurn } from "../../work/turns/queries.ts";
import { changeTurn } from "../../work/turns/store.ts";

interface Dependencies {
  db: Db;
  transact: Transact;
  hasPlan(taskId: string): Promise<boolean>;
}

/** Lets a turn that has ended move its task on to review. */
export async function concludeTurn({ db, transact, hasPlan }: Dependencies, taskId: string): Promise<void> {
  const turn = await lastTurn(db, taskId);
  if (turn?.state !== "ended") return;
  const { projectId, branch } = await findTask(db, taskId);
  const completed = turn.outcome === "completed";
  const reviewable = completed && branch !== null && (turn.stage === "planning" ? await hasPlan(taskId) : turn.changed);

  await transact(async (unit) => {
    await lockProject(unit.tx, projectId);
    await lockTask(unit.tx, taskId);
    if ((await lastTurn(unit.tx, taskId))?.state !== "ended") return;
    await changeTurn(unit, turn, { state: "concluded" });
    const task = await findTask(unit.tx, taskId);
    if (workOf(task.stage) !== turn.stage || (await openEntries(unit.tx, taskId)).length > 0) return;
    if (reviewable) {
      await aim(unit, task, turn.stage === "planning" ? "planned" : "implemented");
      await advance(unit, projectId);
    } else if (completed && turn.stage === "planning") {
      const text =
        "The turn ended without a plan (requirements.md, design.md and tasks.md), so the task stays in planning.";
      await addNotice(unit, taskId, "warning", text);
    }
  });
}

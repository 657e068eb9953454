import type { Stage } from "@deskhand/protocol";
import { and, count, eq, inArray, isNotNull, isNull, ne } from "drizzle-orm";
import type { Unit } from "../../base/db/transact.ts";
import { findProject, repositoriesOf, settingsOf } from "../projects/queries.ts";
import { lockTask, want } from "../sandboxes/store.ts";
import { namesOf } from "../tasks/naming.ts";
import { findTask } from "../tasks/queries.ts";
import { admit, enter, headFor, type StageEvent, workOf } from "../tasks/stages.ts";
import { changeTask } from "../tasks/store.ts";
import { dependencies, type TaskRow, tasks } from "../tasks/tables.ts";
import { addMessage } from "../threads/entries.ts";
import { closeThread } from "../turns/store.ts";

// These expect the transaction to hold the project's lock.

/** Points a task at the stage that an event leads to. `advance` moves it there. */
export async function aim(unit: Unit, task: TaskRow, event: StageEvent): Promise<void> {
  const nextStage = headFor(task, event);
  if (nextStage === task.nextStage) return;
  await lockTask(unit.tx, task.id);
  await changeTask(unit, task.id, { nextStage, nextSince: nextStage && new Date(), waiting: null });
}

/** Moves every task of the project that may move, and tells the others why they wait. */
export async function advance(unit: Unit, projectId: string): Promise<void> {
  const { tx } = unit;
  const { wipLimits, autoStart } = settingsOf(await findProject(tx, projectId));
  const onBoard = and(eq(tasks.projectId, projectId), eq(tasks.trial, false));
  if (autoStart) {
    const unstarted = and(onBoard, eq(tasks.stage, "backlog"), isNull(tasks.nextStage));
    for (const task of await tx.select().from(tasks).where(unstarted).orderBy(tasks.serial))
      await aim(unit, task, "start");
  }

  await followRepositories(unit, projectId);

  const heading = await tx
    .select()
    .from(tasks)
    .where(and(onBoard, isNotNull(tasks.nextStage)))
    .orderBy(tasks.nextSince, tasks.serial);
  if (heading.length === 0) return;
  const counts = await tx
    .select({ stage: tasks.stage, count: count() })
    .from(tasks)
    .where(and(onBoard, inArray(tasks.stage, ["planning", "implementing", "code_review"])))
    .groupBy(tasks.stage);
  const unmet = await tx
    .select({ taskId: dependencies.taskId, number: tasks.number, stage: tasks.stage, nextStage: tasks.nextStage })
    .from(dependencies)
    .innerJoin(tasks, eq(tasks.id, dependencies.waitsFor))
    .where(and(onBoard, ne(tasks.stage, "done")))
    .orderBy(tasks.number);

  const abandoned = unmet.filter(({ stage, nextStage }) => stage === "cancelled" && nextStage === null);
  const numbersFor = (id: string, rows: typeof unmet) =>
    rows.filter(({ taskId }) => taskId === id).map(({ number }) => number);
  const { moves, waiting } = admit(
    heading.map((task) => ({
      ...task,
      blockers: numbersFor(task.id, unmet),
      abandoned: numbersFor(task.id, abandoned),
    })),
    Object.fromEntries(counts.map(({ stage, count }) => [stage, count])),
    wipLimits,
  );
  for (const { id, stage } of moves) await move(unit, id, stage);
  for (const task of heading) {
    const reason = waiting.get(task.id);
    if (reason === undefined || reason === task.waiting) continue;
    await lockTask(tx, task.id);
    await changeTask(unit, task.id, { waiting: reason });
  }
  // A finished or cancelled task may be what another waits for, and one resumed into the backlog may start by itself.
  if (moves.some(({ stage }) => !workOf(stage))) await advance(unit, projectId);
}

/** A task gets a branch and a plan only with a repository, and its project's may have changed since it was added. */
async function followRepositories(unit: Unit, projectId: string): Promise<void> {
  const hasRepository = (await repositoriesOf(unit.tx, projectId)).length > 0;
  const mismatch = hasRepository ? isNull(tasks.branch) : isNotNull(tasks.branch);
  const waiting = and(eq(tasks.projectId, projectId), eq(tasks.stage, "backlog"), mismatch);
  for (const task of await unit.tx.select().from(tasks).where(waiting)) {
    const { branchName, planFolder } = namesOf(task.number, task.title);
    const without = {
      branch: null,
      planFolder: null,
      skipPlan: true,
      nextStage: task.nextStage && ("implementing" as const),
    };
    await lockTask(unit.tx, task.id);
    await changeTask(unit, task.id, hasRepository ? { branch: `feature/${branchName}`, planFolder } : without);
  }
}

async function move(unit: Unit, taskId: string, stage: Stage): Promise<void> {
  await lockTask(unit.tx, taskId);
  const task = await findTask(unit.tx, taskId);
  await changeTask(unit, taskId, { ...enter(task, stage), nextSince: null, waiting: null });
  const approved = task.stage === "plan_review" && stage === "implementing";
  if (approved) {
    const text = `The plan is approved, as of commit ${task.approvedCommit?.slice(0, 7)}. Implement it.`;
    await addMessage(unit, taskId, { author: "deskhand", mode: "queue", text });
  }
  if (stage === "done") await closeThread(unit, taskId);
  if (!workOf(stage)) await want(unit, taskId, "stopped");
  else if (approved || !workOf(task.stage)) await want(unit, taskId, "running");
}

import { type Actor, type Stage, shortId } from "@deskhand/protocol";
import { and, count, eq, inArray, isNotNull, isNull, ne } from "drizzle-orm";
import type { Transact } from "../../base/events/transact.ts";
import { type LockedBoard, lockBoard, type StagedTask } from "../aggregate/lock.ts";
import { want } from "../aggregate/sandbox.ts";
import { dropBranch, enterStage, headTo, holdBack } from "../aggregate/task.ts";
import { findSettings, repositoriesOf } from "../projects/queries.ts";
import { admit, headFor, type StageEvent, workOf } from "../tasks/stages.ts";
import { dependencies, type TaskRow, tasks } from "../tasks/tables.ts";
import { addMessage } from "../threads/entries.ts";
import { closeThread } from "../turns/store.ts";
import { nameLate, stopContinuing } from "./branch.ts";
import { pinForWork } from "./pin.ts";
import { handDown, tellAbove } from "./stack.ts";

/** Does something under the project's lock, and then moves whatever can move. */
export function withBoard<T>(
  transact: Transact,
  projectId: string,
  work: (board: LockedBoard) => Promise<T>,
  by?: Actor,
): Promise<T> {
  return transact(async (unit) => {
    const board = await lockBoard(unit, projectId);
    const result = await work(board);
    await advance(board);
    return result;
  }, by);
}

/** As `withTask`, for a change that can move the task or others between stages. */
export function withStages<T>(
  transact: Transact,
  { id, projectId }: Pick<TaskRow, "id" | "projectId">,
  work: (task: StagedTask) => Promise<T>,
  by?: Actor,
): Promise<T> {
  return withBoard(transact, projectId, async (board) => work(await board.lock(id)), by);
}

/** Points a task at the stage that an event leads to. It moves there when the board advances. */
export async function aim(
  task: StagedTask,
  event: StageEvent,
  as: Partial<Pick<TaskRow, "skipPlan">> = {},
): Promise<void> {
  const row = await task.read();
  const nextStage = headFor({ ...row, ...as }, event);
  if (nextStage !== row.nextStage) await headTo(task, nextStage);
}

/** Aims the task, and wakes its sandbox if it is in a stage that has one. */
export async function rouse(task: StagedTask, event: StageEvent): Promise<void> {
  await aim(task, event);
  if (workOf((await task.read()).stage)) await want(task, "running");
}

/** Moves every task of the project that may move, and tells the others why they wait. */
export async function advance(board: LockedBoard): Promise<void> {
  const {
    projectId,
    unit: { tx },
  } = board;
  const { wipLimits, autoStart } = await findSettings(tx, projectId);
  const onBoard = and(eq(tasks.projectId, projectId), eq(tasks.trial, false));
  if (autoStart) {
    const unstarted = and(onBoard, eq(tasks.stage, "backlog"), isNull(tasks.nextStage));
    for (const task of await tx.select().from(tasks).where(unstarted).orderBy(tasks.serial))
      await aim(await board.lock(task.id), "start");
  }

  await followRepositories(board);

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
  for (const { id, stage } of moves) await move(await board.lock(id), stage);
  for (const task of heading) {
    const reason = waiting.get(task.id);
    if (reason === undefined || reason === task.waiting) continue;
    await holdBack(await board.lock(task.id), reason);
  }
  // A finished or cancelled task may be what another waits for, and one resumed into the backlog may start by itself.
  if (moves.some(({ stage }) => !workOf(stage))) await advance(board);
}

/** A task gets a branch and a plan only with a repository, and its project's may have changed since it was added. */
async function followRepositories(board: LockedBoard): Promise<void> {
  const { unit, projectId } = board;
  const hasRepository = (await repositoriesOf(unit.tx, projectId)).length > 0;
  const mismatch = hasRepository ? isNull(tasks.branch) : isNotNull(tasks.branch);
  const waiting = and(eq(tasks.projectId, projectId), eq(tasks.stage, "backlog"), mismatch);
  for (const task of await unit.tx.select().from(tasks).where(waiting)) {
    const locked = await board.lock(task.id);
    await stopContinuing(locked);
    await (hasRepository ? nameLate(locked) : dropBranch(locked, task));
  }
}

async function move(task: StagedTask, stage: Stage): Promise<void> {
  if (stage === "done") await handDown(task, "merged");
  const before = await enterStage(task, stage);
  if (stage === "cancelled" || before.stage === "cancelled") await tellAbove(task);
  if (workOf(stage) && !workOf(before.stage)) await pinForWork(task);
  const approved = before.stage === "plan_review" && stage === "implementing";
  if (approved) {
    const text = `The plan is approved, as of commit ${shortId(before.approvedCommit ?? "")}. Implement it.`;
    await addMessage(task, { author: "deskhand", mode: "queue", text });
  }
  if (stage === "done") await closeThread(task);
  if (!workOf(stage)) await want(task, "stopped");
  else if (approved || !workOf(before.stage)) await want(task, "running");
}

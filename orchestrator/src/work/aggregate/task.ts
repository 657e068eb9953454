import type { Checklist, Stage } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import { storable } from "../../base/db/text.ts";
import { newId } from "../../base/ids.ts";
import { type SandboxRow, sandboxes } from "../sandboxes/tables.ts";
import { enter } from "../tasks/stages.ts";
import { inheritSteering } from "../tasks/steering.ts";
import { dependencies, type TaskRow, tasks } from "../tasks/tables.ts";
import type { LockedBoard, LockedTask, StagedTask } from "./lock.ts";

type Change<Column extends keyof TaskRow> = Pick<TaskRow, Column>;

async function write(task: LockedTask, change: Partial<TaskRow>): Promise<void> {
  await task.tx
    .update(tasks)
    .set({ ...change, updatedAt: new Date() })
    .where(eq(tasks.id, task.id));
  task.changed();
}

export async function addTask(
  board: LockedBoard,
  { id = newId(), ...row }: Omit<typeof tasks.$inferInsert, "id" | "projectId"> & { id?: string },
): Promise<StagedTask> {
  await board.unit.tx
    .insert(tasks)
    .values({ createdBy: board.unit.by.person?.id, ...row, id, projectId: board.projectId });
  await board.unit.tx.insert(sandboxes).values({ taskId: id });
  const task = await board.lock(id);
  task.announce({ type: "task.created" });
  return task;
}

/** Those that wait for it go on waiting, unless it was merged. */
export async function deleteTask(task: StagedTask): Promise<void> {
  const { number, title, trial, stage } = await task.read();
  for (const { taskId } of await task.tx.select().from(dependencies).where(eq(dependencies.waitsFor, task.id))) {
    const waiter = await task.board.lock(taskId);
    if (stage === "done") waiter.changed();
    else await write(waiter, { waitsForDeleted: [...(await waiter.read()).waitsForDeleted, number] });
  }
  await task.tx.delete(tasks).where(eq(tasks.id, task.id));
  task.announce({ type: "task.deleted", number, title, trial });
}

/** Deletes all of a project's tasks in a few statements. Returns them as they were, for what they left elsewhere. */
export async function deleteAllTasks({
  unit,
  projectId,
}: LockedBoard): Promise<{ task: TaskRow; sandbox: SandboxRow }[]> {
  const ours = eq(tasks.projectId, projectId);
  const all = await unit.tx
    .select({ task: tasks, sandbox: sandboxes })
    .from(sandboxes)
    .innerJoin(tasks, eq(tasks.id, sandboxes.taskId))
    .where(ours)
    .for("no key update", { of: sandboxes });
  await unit.tx.delete(tasks).where(ours);
  for (const { task } of all) {
    const { id: taskId, number, title, trial } = task;
    unit.announce({ type: "task.deleted", taskId, projectId, number, title, trial });
  }
  return all;
}

export const stopWaitingForDeleted = (task: StagedTask): Promise<void> => write(task, { waitsForDeleted: [] });

export const rename = (task: LockedTask, title: string): Promise<void> => write(task, { title: storable(title) });

export const choosePlanning = (task: StagedTask, skipPlan: boolean): Promise<void> => write(task, { skipPlan });

export const recordApproval = (task: LockedTask, approvedCommit: string): Promise<void> =>
  write(task, { approvedCommit, approvedBy: task.unit.by.person?.id ?? null });

/** `checklistText` is null when the branch has the newest text. */
export async function recordChecklist(
  task: LockedTask,
  checklist: Checklist | null,
  checklistText: string | null,
): Promise<void> {
  await write(task, { checklist, checklistText });
  task.unit.publish({ type: "changed", topic: "plan", id: task.id });
}

export const recordAction = (task: LockedTask, title: string): Promise<void> =>
  write(task, { latestAction: [...title].slice(0, 200).join("") });

export const recordPairing = (task: LockedTask, pairing: Change<"agent" | "model">): Promise<void> =>
  write(task, pairing);

/** Null for both takes it out. */
export const placeInComparison = (
  task: LockedTask,
  comparisonId: string | null,
  approach: string | null,
): Promise<void> => write(task, { comparisonId, approach });

export async function descendFrom(
  task: LockedTask,
  source: Change<"approvedCommit" | "checklist" | "checklistText" | "lastSeq"> & { forkOf: string },
): Promise<void> {
  await write(task, source);
  await inheritSteering(task.tx, task.id, eq(tasks.id, source.forkOf));
}

/** A trial is on no board, so nothing holds it back. */
export async function beginAsTrial(task: StagedTask): Promise<void> {
  await write(task, { trial: true });
  await enterStage(task, "implementing");
}

export const nameBranch = (task: StagedTask, names: Change<"branch" | "planFolder">): Promise<void> =>
  write(task, names);

/** A plan needs a repository to live in. */
export const dropBranch = (task: StagedTask, { nextStage }: TaskRow): Promise<void> =>
  write(task, { branch: null, planFolder: null, skipPlan: true, nextStage: nextStage && "implementing" });

export const headTo = (task: StagedTask, nextStage: Stage | null): Promise<void> =>
  write(task, { nextStage, nextSince: nextStage && new Date(), waiting: null });

export const holdBack = (task: StagedTask, waiting: string): Promise<void> => write(task, { waiting });

/** Returns the task as it was. */
export async function enterStage(task: StagedTask, stage: Stage): Promise<TaskRow> {
  const before = await task.read();
  await write(task, { ...enter(before, stage), nextSince: null, waiting: null });
  task.announce({ type: "task.stage_changed", from: before.stage, to: stage });
  return before;
}

/** For a rewind, which follows no rule of stages and waits for no room. */
export async function returnTo(task: StagedTask, to: Change<"stage" | "approvedCommit">): Promise<void> {
  const { stage: from } = await task.read();
  await write(task, { ...to, nextStage: null, nextSince: null, waiting: null, latestAction: null });
  if (from !== to.stage) task.announce({ type: "task.stage_changed", from, to: to.stage });
}

import type { Actor } from "@deskhand/protocol";
import { eq, sql } from "drizzle-orm";
import { conflict, notFound } from "../../base/errors.ts";
import type { TaskFact } from "../../base/events/facts.ts";
import type { Transact, Unit } from "../../base/events/transact.ts";
import type { Caller } from "../../base/outward.ts";
import { type SandboxRow, sandboxes } from "../sandboxes/tables.ts";
import { findTask } from "../tasks/queries.ts";
import { type TaskRow, tasks } from "../tasks/tables.ts";

const LOCKED: unique symbol = Symbol("locked");

/** A task's row, sandbox, turns and thread share one lock. Each of their writers needs this proof that it is held. */
export interface LockedTask {
  readonly [LOCKED]: "task";
  readonly id: string;
  readonly projectId: string;
  readonly unit: Unit;
  readonly tx: Unit["tx"];
  /** The row that is the lock, as `changeSandbox` last left it. */
  sandbox: SandboxRow;
  read(): Promise<TaskRow>;
  announce(fact: TaskFact): void;
  /** Says that something which the task's view shows has changed. This also wakes its reconciler. */
  changed(): void;
}

/** Proof of the project's lock, which serializes whatever numbers its tasks or moves them between stages. */
export interface LockedBoard {
  readonly [LOCKED]: "board";
  readonly projectId: string;
  readonly unit: Unit;
  lock(taskId: string): Promise<StagedTask>;
}

/** A task that is locked after its board, so that its stage may change. */
export interface StagedTask extends LockedTask {
  readonly board: LockedBoard;
}

/** One handle for each task in a transaction, so that none holds an older `sandbox` than another. */
const handles = new WeakMap<Unit, Map<string, LockedTask>>();

export async function lockTask(unit: Unit, id: string): Promise<LockedTask> {
  const held = handles.get(unit) ?? new Map<string, LockedTask>();
  handles.set(unit, held);
  const task = held.get(id) ?? (await takeLock(unit, id));
  held.set(id, task);
  return task;
}

async function takeLock(unit: Unit, id: string): Promise<LockedTask> {
  const { tx } = unit;
  const [row] = await tx
    .select({ sandbox: sandboxes, projectId: tasks.projectId })
    .from(sandboxes)
    .innerJoin(tasks, eq(tasks.id, sandboxes.taskId))
    .where(eq(sandboxes.taskId, id))
    .for("no key update", { of: sandboxes });
  if (!row) throw notFound("task", id);
  return {
    [LOCKED]: "task",
    ...{ id, unit, tx, ...row },
    read: () => findTask(tx, id),
    announce: (fact) => unit.announce({ ...fact, taskId: id, projectId: row.projectId }),
    changed: () => unit.publish({ type: "task", taskId: id }),
  };
}

export function withTask<T>(
  transact: Transact,
  id: string,
  work: (task: LockedTask) => Promise<T>,
  by?: Actor,
): Promise<T> {
  return transact(async (unit) => work(await lockTask(unit, id)), by);
}

/** For what comes over a link. It refuses a stale one, and keeps a newer one out until the commit. */
export async function lockFor(unit: Unit, { taskId, epoch }: Caller): Promise<LockedTask> {
  const task = await lockTask(unit, taskId);
  if (task.sandbox.epoch !== epoch) throw staleLink();
  return task;
}

export const staleLink = (): Error => conflict("stale_link", "A newer link to this sandbox has taken over.");

/** Take it before any task's lock. */
export async function lockBoard(unit: Unit, projectId: string): Promise<LockedBoard> {
  await unit.tx.execute(sql`select pg_advisory_xact_lock(hashtext('deskhand:project'), hashtext(${projectId}))`);
  const board: LockedBoard = {
    [LOCKED]: "board",
    projectId,
    unit,
    lock: async (taskId) => Object.assign(await lockTask(unit, taskId), { board }),
  };
  return board;
}

import { eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import type { Unit } from "../../base/db/transact.ts";
import { notFound } from "../../base/errors.ts";
import { type SandboxChange, transition } from "./states.ts";
import { type SandboxRow, sandboxes, type Wanted } from "./tables.ts";

export async function findSandbox(db: Db, taskId: string): Promise<SandboxRow> {
  const [sandbox] = await db.select().from(sandboxes).where(eq(sandboxes.taskId, taskId));
  if (!sandbox) throw notFound("task", taskId);
  return sandbox;
}

/** Every transaction that writes to a task takes this row first, after the project's lock if it needs that too. */
export async function lockTask(tx: Db, taskId: string): Promise<SandboxRow> {
  const [sandbox] = await tx.select().from(sandboxes).where(eq(sandboxes.taskId, taskId)).for("no key update");
  if (!sandbox) throw notFound("task", taskId);
  return sandbox;
}

/** `sandbox` must be the row as this transaction locked it. */
export async function changeSandbox(unit: Unit, sandbox: SandboxRow, change: SandboxChange): Promise<SandboxRow> {
  const columns = transition(sandbox, change, new Date());
  await unit.tx.update(sandboxes).set(columns).where(eq(sandboxes.taskId, sandbox.taskId));
  const changed = { ...sandbox, ...columns };
  const { taskId, state: to, attempt, reason } = changed;
  unit.publish({
    type: "task",
    taskId,
    ...(to !== sandbox.state && { move: { from: sandbox.state, to, attempt, reason } }),
  });
  return changed;
}

export async function want(unit: Unit, taskId: string, wanted: Wanted): Promise<void> {
  await changeSandbox(unit, await lockTask(unit.tx, taskId), { wanted, activeAt: new Date() });
}

/** Starts the idle timeout afresh. */
export async function markActive(db: Db, taskId: string): Promise<void> {
  await db.update(sandboxes).set({ activeAt: new Date() }).where(eq(sandboxes.taskId, taskId));
}

import { eq } from "drizzle-orm";
import { type SandboxChange, transition } from "../sandboxes/states.ts";
import { type SandboxRow, sandboxes, type Wanted } from "../sandboxes/tables.ts";
import type { LockedTask } from "./lock.ts";

async function write(task: LockedTask, columns: Partial<SandboxRow>): Promise<void> {
  await task.tx.update(sandboxes).set(columns).where(eq(sandboxes.taskId, task.id));
  task.sandbox = { ...task.sandbox, ...columns };
}

/** Records a step of the reconciler, or what the sandbox has reported. */
export async function changeSandbox(task: LockedTask, change: SandboxChange): Promise<void> {
  const from = task.sandbox.state;
  await write(task, transition(task.sandbox, change, new Date()));
  const { state: to, attempt, reason } = task.sandbox;
  if (to === from) task.changed();
  else task.announce({ type: "sandbox.state_changed", from, to, attempt, reason });
}

export const want = (task: LockedTask, wanted: Wanted): Promise<void> =>
  changeSandbox(task, { wanted, activeAt: new Date() });

/** Starts the idle timeout afresh. */
export const markActive = (task: LockedTask): Promise<void> => write(task, { activeAt: new Date() });

export const markJournal = (task: LockedTask, journalId: string, journalNumber: number): Promise<void> =>
  write(task, { journalId, journalNumber });

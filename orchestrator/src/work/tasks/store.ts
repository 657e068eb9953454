import { eq, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import type { Unit } from "../../base/db/transact.ts";
import { type TaskRow, tasks } from "./tables.ts";

/** Serializes whatever numbers a project's tasks or moves them between stages. Take it before any task's lock. */
export async function lockProject(tx: Db, projectId: string): Promise<void> {
  await tx.execute(sql`select pg_advisory_xact_lock(hashtext('deskhand:project'), hashtext(${projectId}))`);
}

export async function changeTask(unit: Unit, taskId: string, change: Partial<TaskRow>): Promise<void> {
  await unit.tx
    .update(tasks)
    .set({ ...change, updatedAt: new Date() })
    .where(eq(tasks.id, taskId));
  unit.publish({ type: "task", taskId });
}

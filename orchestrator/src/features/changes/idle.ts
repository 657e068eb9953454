import { eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { sandboxes } from "../../work/sandboxes/tables.ts";
import { workOf } from "../../work/tasks/stages.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { hasWork } from "../../work/turns/queries.ts";

/** The task is under way, and its agent is neither working nor about to. */
export async function isIdle(db: Db, taskId: string): Promise<boolean> {
  const [row] = await db
    .select({ stage: tasks.stage, wanted: sandboxes.wanted, busy: hasWork(tasks.id) })
    .from(tasks)
    .innerJoin(sandboxes, eq(sandboxes.taskId, tasks.id))
    .where(eq(tasks.id, taskId));
  return row !== undefined && workOf(row.stage) !== null && !(row.busy && row.wanted === "running");
}

import { eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { notFound } from "../../base/errors.ts";
import { type TaskRow, tasks } from "./tables.ts";

export async function findTask(db: Db, id: string): Promise<TaskRow> {
  const [task] = await db.select().from(tasks).where(eq(tasks.id, id));
  if (!task) throw notFound("task", id);
  return task;
}

/** Such a trial has no agent. A provider's test is numbered as any task is, and a reviewer below zero. */
export function testsStartup({ trial, number }: Pick<TaskRow, "trial" | "number">): boolean {
  return trial && number === 0;
}

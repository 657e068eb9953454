import { and, eq, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { notFound } from "../../base/errors.ts";
import type { Caller } from "../../base/outward.ts";
import { sandboxes } from "../sandboxes/tables.ts";
import { staleLink } from "./lock.ts";

/** Makes every earlier link of the task stale. */
export async function takeEpoch(db: Db, taskId: string): Promise<number> {
  const [row] = await db
    .update(sandboxes)
    .set({ epoch: sql`${sandboxes.epoch} + 1` })
    .where(eq(sandboxes.taskId, taskId))
    .returning({ epoch: sandboxes.epoch });
  if (!row) throw notFound("task", taskId);
  return row.epoch;
}

/** As `lockFor`, for those that write nothing of the task's own. */
export async function assertCurrent(db: Db, { taskId, epoch }: Caller): Promise<void> {
  const [row] = await db
    .select({ epoch: sandboxes.epoch })
    .from(sandboxes)
    .where(and(eq(sandboxes.taskId, taskId), eq(sandboxes.epoch, epoch)))
    .for("no key update");
  if (!row) throw staleLink();
}

/** `lockFor` and `markJournal` as the first part of a prepared statement. It gives no row to a stale link. */
export function journalMark(db: Db) {
  const mark = db
    .update(sandboxes)
    .set({ journalNumber: sql`${sql.placeholder("journalNumber")}` })
    .where(and(eq(sandboxes.taskId, sql.placeholder("taskId")), eq(sandboxes.epoch, sql.placeholder("epoch"))));
  return db.$with("mark").as(mark.returning({ taskId: sandboxes.taskId }));
}

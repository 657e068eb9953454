import type { RecordingLoss } from "@deskhand/protocol";
import { lt, max, type SQL, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { DAY_MS } from "../../base/durations.ts";
import type { Settings } from "../../base/settings/settings.ts";
import type { SegmentStore } from "./store.ts";
import { segments } from "./tables.ts";

export type Limits = Pick<Settings, "recordings">;

/** What a segment counts for at least, so that a quota bounds the rows too. */
export const MIN_SEGMENT_BYTES = 64 * 1024;

/** Removes the oldest segments: those past their age, then those beyond a task's quota, then beyond the total. */
export async function trim(db: Db, store: SegmentStore, { recordings }: Limits, now = new Date()): Promise<void> {
  async function remove(why: RecordingLoss, lastOfEach: { taskId: string; last: Date | null }[]): Promise<void> {
    for (const { taskId, last } of lastOfEach) await store.removeBefore(taskId, new Date(Number(last) + 1), why);
  }

  function beyond(quotaMb: number, partition: SQL) {
    const held = sql`sum(greatest(${segments.bytes}, ${MIN_SEGMENT_BYTES}))
      over (${partition} order by ${segments.startedAt} desc)`.as("held");
    const all = db.select({ taskId: segments.taskId, startedAt: segments.startedAt, held }).from(segments).as("all");
    return db
      .select({ taskId: all.taskId, last: max(all.startedAt) })
      .from(all)
      .where(sql`${all.held} > ${Math.floor(quotaMb * 2 ** 20)}`)
      .groupBy(all.taskId);
  }

  const expired = await db
    .select({ taskId: segments.taskId, last: max(segments.startedAt) })
    .from(segments)
    .where(lt(segments.startedAt, new Date(now.getTime() - recordings.keepDays * DAY_MS)))
    .groupBy(segments.taskId);
  await remove("expired", expired);
  await remove("evicted", await beyond(recordings.taskMb, sql`partition by ${segments.taskId}`));
  await remove("evicted", await beyond(recordings.totalMb, sql``));
}

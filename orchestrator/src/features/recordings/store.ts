import type { Actor, RecordingLoss } from "@deskhand/protocol";
import { SegmentIndex } from "@deskhand/protocol/link";
import { and, desc, eq, lt } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import type { Transact } from "../../base/events/transact.ts";
import { inParallel } from "../../base/in-parallel.ts";
import { createLocks } from "../../base/locks.ts";
import type { Caller } from "../../base/outward.ts";
import type { Videos } from "../../services/storage/videos.ts";
import { assertCurrent } from "../../work/aggregate/epoch.ts";
import { record } from "../../work/audit/record.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { nameOf } from "./queries.ts";
import { removals, type SegmentRow, segments } from "./tables.ts";

/** A video is written before its row and removed after it, so a row never names what is not there. */
export interface SegmentStore {
  /** Adds to the end of a recording. False for a segment that is malformed, or would change what is stored. */
  add(caller: Caller, index: unknown, video: Buffer, onServerClock: (ms: number) => number): Promise<boolean>;
  removeBefore(taskId: string, before: Date, why: RecordingLoss, by?: Actor): Promise<void>;
  /** Removes the videos that no row names. */
  tidy(taskId: string): Promise<void>;
}

/** For the error in reading a sandbox's clock, and for the time that the last frame is held. */
const FUTURE_MS = 5000;

function fits({ offsetsMs, sizes, durationMs }: SegmentIndex, video: Buffer): boolean {
  const rises = offsetsMs.every((offset, index) => offset < (offsetsMs[index + 1] ?? durationMs));
  const bytes = sizes.reduce((sum, size) => sum + size, 0);
  return rises && offsetsMs[0] === 0 && sizes.length === offsetsMs.length && bytes === video.length;
}

const extendsRow = (index: SegmentIndex, row: SegmentRow): boolean =>
  row.sizes.every((size, at) => size === index.sizes[at] && row.offsetsMs[at] === index.offsetsMs[at]);

export function createSegmentStore(dependencies: { db: Db; transact: Transact; videos: Videos }): SegmentStore {
  const { db, transact, videos } = dependencies;
  const inTurn = createLocks();

  /** Null if the segment has no place at the end of the recording. */
  async function startOf(taskId: string, index: SegmentIndex, claimed: number): Promise<Date | null> {
    const [[newest], [removal], task] = await Promise.all([
      db.select().from(segments).where(eq(segments.taskId, taskId)).orderBy(desc(segments.startedAt)).limit(1),
      db.select().from(removals).where(eq(removals.taskId, taskId)),
      findTask(db, taskId),
    ]);
    if (claimed + index.durationMs > Date.now() + FUTURE_MS) return null;
    if (newest?.sandboxStart === index.startedAt) return extendsRow(index, newest) ? newest.startedAt : null;
    const taken = [task.createdAt, newest?.startedAt, removal?.before];
    return taken.every((time) => !time || claimed > time.getTime()) ? new Date(claimed) : null;
  }

  async function tidy(taskId: string): Promise<void> {
    const rows = await db.select({ startedAt: segments.startedAt }).from(segments).where(eq(segments.taskId, taskId));
    const named = new Set(rows.map(nameOf));
    const unnamed = (await videos.names(taskId)).filter((name) => !named.has(name));
    await inParallel(unnamed, (name) => videos.remove(taskId, name));
  }

  return {
    async add(caller, given, video, onServerClock) {
      const { taskId } = caller;
      const index = SegmentIndex.safeParse(given).data;
      if (!index || !fits(index, video)) return false;
      return inTurn(taskId, async () => {
        const startedAt = await startOf(taskId, index, onServerClock(index.startedAt));
        if (!startedAt) return false;
        const row = { ...index, taskId, startedAt, sandboxStart: index.startedAt, bytes: video.length };
        await videos.put(taskId, nameOf(row), video);
        await transact(async (unit) => {
          await assertCurrent(unit.tx, caller);
          const target = [segments.taskId, segments.startedAt];
          await unit.tx.insert(segments).values(row).onConflictDoUpdate({ target, set: row });
          unit.publish({ type: "changed", topic: "recording", id: taskId });
        });
        return true;
      });
    },

    removeBefore: (taskId, before, why, by) =>
      inTurn(taskId, async () => {
        await transact(async (unit) => {
          const { tx } = unit;
          await tx.delete(segments).where(and(eq(segments.taskId, taskId), lt(segments.startedAt, before)));
          const set = { before, why };
          // A trim that was decided before a person's deletion must not let the deleted part in again.
          await tx
            .insert(removals)
            .values({ taskId, ...set })
            .onConflictDoUpdate({ target: removals.taskId, set, setWhere: lt(removals.before, before) });
          if (by) await record(unit, "recording.delete", "Deleted the recording.", { task: taskId });
          unit.publish({ type: "changed", topic: "recording", id: taskId });
        }, by);
        await tidy(taskId);
      }),

    tidy: (taskId) => inTurn(taskId, () => tidy(taskId)),
  };
}

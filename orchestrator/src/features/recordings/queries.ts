import type { Recording, RecordingLoss, Segment } from "@deskhand/protocol";
import { segmentBounds } from "@deskhand/protocol/link";
import { and, desc, eq, gt, lt, min, sql, sum } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { findSettings } from "../../work/projects/queries.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { turns } from "../../work/turns/tables.ts";
import { removals, type SegmentRow, segments } from "./tables.ts";

export interface Period {
  from?: Date | undefined;
  to?: Date | undefined;
}

/** A frame that repeats the last one, or moves only a cursor, is smaller than this. */
const CHANGE_BYTES = 150;
const MIN_STILL_MS = 2000;

const endedAt = sql`${segments.startedAt} + ${segments.durationMs} * interval '1 millisecond'`;

export const nameOf = ({ startedAt }: Pick<SegmentRow, "startedAt">): string => String(startedAt.getTime());

export function overlapping(taskId: string, { from, to }: Period) {
  return and(
    eq(segments.taskId, taskId),
    // The first of these lets the index pass over all that is much older.
    from && gt(segments.startedAt, new Date(Math.max(0, from.getTime() - segmentBounds.ms))),
    from && gt(endedAt, sql`to_timestamp(${from.getTime() / 1000})`),
    to && lt(segments.startedAt, new Date(Math.max(0, to.getTime()))),
  );
}

export async function listSegments(db: Db, taskId: string, period: Period, limit: number) {
  const backwards = period.to && !period.from;
  const rows = await db
    .select()
    .from(segments)
    .where(overlapping(taskId, period))
    .orderBy(backwards ? desc(segments.startedAt) : segments.startedAt)
    .limit(limit + 1);
  const page = rows.slice(0, limit).map(toSegment);
  return { segments: backwards ? page.reverse() : page, more: rows.length > limit };
}

function toSegment(row: SegmentRow): Segment {
  const { durationMs, pausedAfter, offsetsMs, sizes } = row;
  const changes = offsetsMs.filter((_, index) => index === 0 || (sizes[index] ?? 0) >= CHANGE_BYTES);
  const stills = changes
    .map((fromMs, index) => ({ fromMs, toMs: changes[index + 1] ?? durationMs }))
    .filter(({ fromMs, toMs }) => toMs - fromMs >= MIN_STILL_MS);
  return { id: nameOf(row), startedAt: row.startedAt.toISOString(), durationMs, stills, pausedAfter };
}

export async function recordedBytes(db: Db): Promise<number> {
  const [all] = await db.select({ bytes: sum(segments.bytes) }).from(segments);
  return Number(all?.bytes);
}

const causes: Record<RecordingLoss, string> = {
  deleted: "was deleted",
  expired: "has expired",
  evicted: "was removed to keep within the quota",
};

/** `isUnsupported`: the sandbox that is awake has a `desk` with no recorder. */
export async function describeRecording(db: Db, taskId: string, isUnsupported: boolean): Promise<Recording> {
  const { projectId } = await findTask(db, taskId);
  const [{ record: enabled }, [kept], [removal], turnCount] = await Promise.all([
    findSettings(db, projectId),
    db
      .select({
        startedAt: min(segments.startedAt),
        endedAt: sql<Date | null>`max(${endedAt})`.mapWith(segments.startedAt),
        durationMs: sql`coalesce(sum(${segments.durationMs}), 0)`.mapWith(Number),
        bytes: sql`coalesce(sum(${segments.bytes}), 0)`.mapWith(Number),
      })
      .from(segments)
      .where(eq(segments.taskId, taskId)),
    db.select().from(removals).where(eq(removals.taskId, taskId)),
    db.$count(turns, and(eq(turns.taskId, taskId), sql`${turns.state} <> 'open'`)),
  ]);

  function note(): string | null {
    if (removal) return `${kept?.startedAt ? "The earlier part of the" : "The"} recording ${causes[removal.why]}.`;
    if (kept?.startedAt) return null;
    if (!enabled)
      return "This task has no recording, because its project does not record. Turn that on in its settings.";
    if (isUnsupported) return "This sandbox was started before Deskhand could record. Stop the task, and resume it.";
    return turnCount > 0 ? "This task has no recording of its earlier turns." : "Nothing has been recorded yet.";
  }

  return {
    enabled,
    startedAt: kept?.startedAt?.toISOString() ?? null,
    endedAt: kept?.endedAt?.toISOString() ?? null,
    durationMs: kept?.durationMs ?? 0,
    bytes: kept?.bytes ?? 0,
    removed: removal ? { before: removal.before.toISOString(), why: removal.why } : null,
    note: note(),
  };
}

import { type Stretch, timelineBounds } from "@deskhand/protocol";
import { desc, eq, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { entries } from "../../work/threads/tables.ts";
import { turns } from "../../work/turns/tables.ts";

type Range = Pick<Stretch, "from" | "to">;

/** A turn can stand open for days, as when its question waits for an answer. A silence this long is left out of it. */
const SILENCE_MS = 10 * 60_000;
const KEPT_MS = { afterEntry: 30_000, beforeEntry: 5000 };

async function silencesOf(db: Db, taskId: string, now: Date): Promise<Range[]> {
  const { rows } = await db.execute<Range>(sql`
    select round(extract(epoch from at) * 1000)::float8 as "from", round(extract(epoch from next) * 1000)::float8 as "to"
    from (select ${entries.createdAt} as at, lead(${entries.createdAt}, 1, ${now}) over (order by ${entries.createdAt}) as next
      from ${entries} where ${entries.taskId} = ${taskId}) as pairs
    where next - at > make_interval(secs => ${SILENCE_MS / 1000}) order by at`);
  return rows.map(({ from, to }) => ({ from: from + KEPT_MS.afterEntry, to: to - KEPT_MS.beforeEntry }));
}

function without(stretch: Stretch, silences: Range[]): Stretch[] {
  const inside = silences.filter(({ from, to }) => from < stretch.to && to > stretch.from);
  const starts = [stretch.from, ...inside.map(({ to }) => to)];
  return starts
    .map((from, index) => ({ ...stretch, from, to: inside[index]?.from ?? stretch.to }))
    .filter(({ from, to }) => from < to);
}

/** Oldest first, and none overlaps another. */
export async function stretchesOf(db: Db, taskId: string, now = new Date()): Promise<Stretch[]> {
  const [newest, silences] = await Promise.all([
    db
      .select({ turn: turns.number, startedAt: turns.startedAt, endedAt: turns.endedAt, abandoned: turns.abandoned })
      .from(turns)
      .where(eq(turns.taskId, taskId))
      .orderBy(desc(turns.number))
      .limit(timelineBounds.turns),
    silencesOf(db, taskId, now),
  ]);
  let reached = 0;
  return newest.toReversed().flatMap(({ startedAt, endedAt, ...turn }) => {
    const from = Math.max(reached, startedAt.getTime());
    reached = Math.max(from, (endedAt ?? now).getTime());
    return without({ ...turn, from, to: reached }, silences);
  });
}

/** The times that part the stretches into this many slots, each with the same share of the time worked. */
export function slotEdges(stretches: Range[], slots: number): number[] {
  const share = stretches.reduce((sum, { from, to }) => sum + to - from, 0) / slots;
  const edges: number[] = [];
  let worked = 0;
  for (const { from, to } of stretches) {
    while (edges.length < slots - 1 && (edges.length + 1) * share <= worked + to - from)
      edges.push(Math.round(from + (edges.length + 1) * share - worked));
    worked += to - from;
  }
  return edges;
}

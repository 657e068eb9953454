import { type Cue, timelineBounds } from "@deskhand/protocol";
import { and, asc, desc, eq, gt, gte, lt, type SQL, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { entries } from "../../work/threads/tables.ts";

const isTool = sql`${entries.detail}->>'kind' = 'tool'`;
const title = sql<string | null>`left(${entries.detail}->'tool'->>'title', ${timelineBounds.text})`;

async function read(db: Db, taskId: string, where: SQL | undefined, order: typeof asc, limit: number): Promise<Cue[]> {
  const rows = await db
    .select({ seq: entries.seq, at: entries.createdAt, action: title })
    .from(entries)
    .where(and(eq(entries.taskId, taskId), where))
    .orderBy(order(entries.createdAt), order(entries.seq))
    .limit(limit);
  return rows.map((row) => ({ ...row, at: row.at.getTime() }));
}

/** Enough to tell, for any moment of the range, which entry and which action were the latest. */
export async function cuesOf(db: Db, taskId: string, range: { from: number; to: number }): Promise<Cue[]> {
  const earlier = lt(entries.createdAt, new Date(range.from));
  const inside = and(gte(entries.createdAt, new Date(range.from)), lt(entries.createdAt, new Date(range.to)));
  const [action, last, within] = await Promise.all([
    read(db, taskId, and(earlier, isTool), desc, 1),
    read(db, taskId, earlier, desc, 1),
    read(db, taskId, inside, asc, timelineBounds.cues),
  ]);
  return [...action.filter(({ seq }) => seq !== last[0]?.seq), ...last, ...within];
}

const BROWSING = { longestMs: 60_000, pauseMs: 20_000, beforeMs: 500, afterMs: 2000, calls: 200 };

/** The last run of calls to the browser's tools with no long pause in it, until the last one's result was on the screen. */
export async function lastBrowsing(db: Db, taskId: string): Promise<{ from: number; to: number } | null> {
  const usesBrowser = and(sql`substr(${entries.text}, 1, 8) = 'browser_'`, isTool, eq(entries.abandoned, false));
  const [last, ...earlier] = await read(db, taskId, usesBrowser, desc, BROWSING.calls);
  if (!last) return null;
  const [next] = await read(db, taskId, gt(entries.createdAt, new Date(last.at)), asc, 1);
  const to = Math.min(next?.at ?? last.at, last.at + BROWSING.pauseMs) + BROWSING.afterMs;
  let first = last.at;
  for (const { at } of earlier) {
    if (first - at > BROWSING.pauseMs || to - at > BROWSING.longestMs) break;
    first = at;
  }
  return { from: first - BROWSING.beforeMs, to };
}

import { isRoutine, type Mark, MarkKind, type Stretch, timelineBounds } from "@deskhand/protocol";
import { sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { entries, markKind } from "../../work/threads/tables.ts";
import { slotEdges } from "./stretches.ts";

/** The first entry of each kind in each slot. Each is one look at an index, so a long thread costs no more. */
async function firstOfEach(db: Db, taskId: string, edges: number[]): Promise<Mark[]> {
  const times = edges.map((edge) => new Date(edge).toISOString());
  const [starts, ends] = [sql.param(["-infinity", ...times]), sql.param([...times, "infinity"])];
  const { rows } = await db.execute<Mark>(sql`
    select kind, seq, round(extract(epoch from created_at) * 1000)::float8 as at, split_part(head, E'\n', 1) as text
    from unnest(${starts}::timestamptz[], ${ends}::timestamptz[]) as slots (since, until),
      unnest(${sql.param(MarkKind.options)}::text[]) as kind,
      lateral (select seq, created_at, substr(text, 1, ${timelineBounds.text}) as head from ${entries}
        where task_id = ${taskId} and ${markKind} = kind and created_at >= since and created_at < until
        order by created_at limit 1) as first`);
  return rows;
}

/** Each slot keeps one routine mark and one other, so that a failure is never lost among a thousand commands. */
export async function marksOf(db: Db, taskId: string, stretches: Stretch[], commits: Mark[]): Promise<Mark[]> {
  if (stretches.length === 0) return [];
  const edges = slotEdges(stretches, timelineBounds.slots);
  const rank = ({ kind }: Mark) => MarkKind.options.indexOf(kind);
  const all = [...(await firstOfEach(db, taskId, edges)), ...commits].sort((a, b) => rank(b) - rank(a));
  const placeOf = ({ at, kind }: Mark) => `${edges.findLastIndex((edge) => edge <= at)} ${isRoutine(kind)}`;
  return [...new Map(all.map((mark) => [placeOf(mark), mark])).values()].sort((a, b) => a.at - b.at);
}

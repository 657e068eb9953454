import { sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";

/** Only this many entries at each end of a thread are read, so a long one costs no more. */
const ENTRIES = 100;
const [BEFORE, LENGTH] = [30, 140];

/** For each task, a line of its thread around the search's longest word, if one is near an end. */
export async function excerptsOf(db: Db, taskIds: string[], search: string): Promise<Map<string, string>> {
  const [word] = (search.match(/[\p{L}\p{N}\p{M}]+/gu) ?? []).sort((a, b) => b.length - a.length);
  if (word === undefined || taskIds.length === 0) return new Map();
  const { rows } = await db.execute<{ id: string; excerpt: string; cut: boolean }>(sql`
    select id, substr(text, greatest(1, at - ${BEFORE}), ${LENGTH}) as excerpt, at - ${BEFORE} > 1 as cut
    from unnest(${sql.param(taskIds)}::text[]) as found (id), lateral (
      select text, at from (
        (select text from entries where task_id = found.id order by seq limit ${ENTRIES}) union all
        (select text from entries where task_id = found.id order by seq desc limit ${ENTRIES})
      ) as ends, strpos(lower(text), lower(${word})) as at
      where at > 0 limit 1
    ) as first`);
  return new Map(rows.map(({ id, excerpt, cut }) => [id, (cut ? "…" : "") + excerpt.replace(/\s+/g, " ").trim()]));
}

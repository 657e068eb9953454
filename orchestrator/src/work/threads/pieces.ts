import { type SQL, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import type { Bus, Hint } from "../../base/events/bus.ts";
import type { Caller } from "../../base/outward.ts";
import { journalMark } from "../aggregate/epoch.ts";
import { type LockedTask, staleLink } from "../aggregate/lock.ts";
import { toEntry } from "./entries.ts";
import { type EntryRow, entries, pieces } from "./tables.ts";

/** Whoever reads a reply or a thought joins this to `entries`, and selects `whole` in place of their own columns. */
export const tailsOf = (taskId: string): [SQL, SQL] => [
  sql`(select seq, max(revision) as revision, string_agg(text, '' order by revision) as text
    from pieces where task_id = ${taskId} group by seq) as tail`,
  sql`tail.seq = ${entries.seq}`,
];

export const whole = {
  text: sql<string>`${entries.text} || coalesce(tail.text, '')`,
  revision: sql<number>`coalesce(tail.revision, ${entries.revision})`,
};

function grow(row: EntryRow, text: string): { grown: EntryRow; piece: typeof pieces.$inferInsert; hint: Hint } {
  const grown = { ...row, revision: row.revision + 1, text: row.text + text };
  const { taskId, seq, revision } = grown;
  const hint: Hint = { type: "entry", taskId, entry: toEntry(grown), appended: text };
  return { grown, piece: { taskId, seq, revision, text }, hint };
}

/** `row` is the whole entry, and so is the result. */
export async function addPiece(task: LockedTask, row: EntryRow, text: string): Promise<EntryRow> {
  const { grown, piece, hint } = grow(row, text);
  await task.tx.insert(pieces).values(piece);
  task.unit.publish(hint);
  return grown;
}

/** `lockFor`, `addPiece` and `markJournal` as one prepared statement, since each link may need it ten times a second. */
export function preparePieces(db: Db, bus: Bus, caller: Caller) {
  const mark = journalMark(db);
  const [seq, revision, text] = ["seq", "revision", "text"].map((name) => sql.placeholder(name));
  const statement = db
    .with(mark)
    .insert(pieces)
    .select(sql`select task_id, ${seq}::int, ${revision}::int, ${text}::text from ${mark}`)
    .returning({ seq: pieces.seq })
    .prepare("add_piece");
  return async (row: EntryRow, text: string, journalNumber: number): Promise<EntryRow> => {
    const { grown, piece, hint } = grow(row, text);
    const added = await statement.execute({ ...piece, epoch: caller.epoch, journalNumber });
    if (added.length === 0) throw staleLink();
    bus.publish(hint);
    return grown;
  };
}

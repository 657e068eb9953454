import { and, type Column, eq, gt, inArray, notLike, or, type SQL, sql } from "drizzle-orm";
import type { LockedTask } from "../aggregate/lock.ts";
import { foldPieces } from "../threads/entries.ts";
import { entries } from "../threads/tables.ts";
import { turns } from "./tables.ts";

/** Entries by their places in the thread, and turns by their numbers. */
export interface Stretch {
  entries: number[];
  turns: number[];
}

/** Starts the key of a notice that tells of a rewind. No other rewind abandons it. */
export const REWIND_KEY = "rewind:";

/** One parameter, however many there are. */
const among = (column: Column, numbers: number[]): SQL => sql`${column} = any(${sql.param(numbers)}::int[])`;

async function markTurns(task: LockedTask, abandoned: boolean, which: SQL | undefined) {
  const others = and(eq(turns.taskId, task.id), eq(turns.abandoned, !abandoned), which);
  return task.tx.update(turns).set({ abandoned }).where(others).returning({ number: turns.number });
}

async function markEntries(task: LockedTask, abandoned: boolean, which: SQL | undefined): Promise<number[]> {
  await foldPieces(task);
  const marked = await task.tx
    .update(entries)
    .set({ abandoned, revision: sql`${entries.revision} + 1` })
    .where(and(eq(entries.taskId, task.id), eq(entries.abandoned, !abandoned), which))
    .returning({ seq: entries.seq });
  // There may be thousands, so pages read them again instead of being sent each.
  task.unit.publish({ type: "changed", topic: "thread", id: task.id });
  task.changed();
  return marked.map(({ seq }) => seq);
}

/** Abandons all that follows a turn and an entry, and `also`. What is still open stays. Returns what it marked. */
export async function abandon(task: LockedTask, after: { turn: number; seq: number }, also: Stretch): Promise<Stretch> {
  const marked = await markTurns(task, true, or(gt(turns.number, after.turn), among(turns.number, also.turns)));
  // A message is written before its turn begins: if it was queued, in the middle of an earlier one.
  const abandonedTurns = task.tx
    .select({ id: turns.id })
    .from(turns)
    .where(and(eq(turns.taskId, task.id), eq(turns.abandoned, true)));
  const which = and(
    or(gt(entries.seq, after.seq), inArray(entries.turnId, abandonedTurns), among(entries.seq, also.entries)),
    eq(entries.open, false),
    notLike(entries.key, `notice:${REWIND_KEY}%`),
  );
  return { entries: await markEntries(task, true, which), turns: marked.map(({ number }) => number) };
}

export async function revive(task: LockedTask, stretch: Stretch): Promise<void> {
  await markTurns(task, false, among(turns.number, stretch.turns));
  await markEntries(task, false, among(entries.seq, stretch.entries));
}

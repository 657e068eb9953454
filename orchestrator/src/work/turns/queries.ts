import { cut } from "@deskhand/protocol";
import { and, type Column, desc, eq, getTableName, gt, inArray, lt, type SQL, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { tailsOf, whole } from "../threads/pieces.ts";
import { entries } from "../threads/tables.ts";
import { type TurnRow, turns } from "./tables.ts";

export async function lastTurn(db: Db, taskId: string): Promise<TurnRow | undefined> {
  const [turn] = await db.select().from(turns).where(eq(turns.taskId, taskId)).orderBy(desc(turns.number)).limit(1);
  return turn;
}

/** Oldest first. */
export function turnsOf(db: Db, taskId: string): Promise<TurnRow[]> {
  return db.select().from(turns).where(eq(turns.taskId, taskId)).orderBy(turns.number);
}

export async function openTurn(db: Db, taskId: string): Promise<TurnRow | undefined> {
  const turn = await lastTurn(db, taskId);
  return turn?.state === "open" ? turn : undefined;
}

/** The turn that this one follows, as the agent knows it. */
export async function turnBefore(db: Db, { taskId, number }: TurnRow): Promise<TurnRow | undefined> {
  const earlier = and(eq(turns.taskId, taskId), lt(turns.number, number), eq(turns.abandoned, false));
  const [turn] = await db.select().from(turns).where(earlier).orderBy(desc(turns.number)).limit(1);
  return turn;
}

const MAX_SUMMARY = 8000;
const LAST_ENTRIES = 50;

const kind = sql<string>`${entries.detail}->>'kind'`;
const entriesOf = (turn: TurnRow, ...kinds: string[]): SQL | undefined =>
  and(eq(entries.taskId, turn.taskId), gt(entries.seq, turn.afterSeq), inArray(kind, kinds));

/** What the agent said in this turn after its last tool. It has several parts where a reply was continued. */
export async function closingMessageOf(db: Db, turn: TurnRow): Promise<string | null> {
  const newest = await db
    .select({ kind, text: whole.text })
    .from(entries)
    .leftJoin(...tailsOf(turn.taskId))
    .where(entriesOf(turn, "reply", "tool"))
    .orderBy(desc(entries.seq))
    .limit(LAST_ENTRIES);
  const last = newest.findIndex((entry) => entry.kind === "reply");
  const before = newest.findIndex((entry, index) => index > last && entry.kind === "tool");
  const parts = last < 0 ? [] : newest.slice(last, before < 0 ? undefined : before).reverse();
  const texts = parts.map(({ text }) => text.trim()).filter(Boolean);
  return cut(texts.join("\n\n"), MAX_SUMMARY) || null;
}

/** Whether the agent has neither said nor done anything in this turn. Its thoughts do not count. */
export async function isBlank(db: Db, turn: TurnRow): Promise<boolean> {
  const deeds = await db
    .select({ kind })
    .from(entries)
    .where(entriesOf(turn, "tool", "question"))
    .limit(1);
  return deeds.length === 0 && (await closingMessageOf(db, turn)) === null;
}

/** Whether the task in this column has a turn that is not concluded, or a message that is not delivered. */
export function hasWork(taskId: Column): SQL<boolean> {
  // Drizzle leaves the table's name off a column when a query has one table, which would bind it to the inner one.
  const id = sql`${sql.identifier(getTableName(taskId.table))}.${sql.identifier(taskId.name)}`;
  return sql<boolean>`(exists (select 1 from turns t where t.task_id = ${id} and t.state <> 'concluded')
    or exists (select 1 from entries e where e.task_id = ${id} and e.open))`;
}

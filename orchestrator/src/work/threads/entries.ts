import type { Entry, MessageMode, NoticeLevel, ThreadFile } from "@deskhand/protocol";
import { and, eq, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { storable } from "../../base/db/text.ts";
import type { Unit } from "../../base/db/transact.ts";
import { notFound } from "../../base/errors.ts";
import { newId } from "../../base/ids.ts";
import { tasks } from "../tasks/tables.ts";
import { type Detail, type EntryRow, entries } from "./tables.ts";

// The writers here expect the transaction to hold the task's lock.

export function toEntry({ seq, revision, text, createdAt, detail }: EntryRow): Entry {
  return { seq, revision, text, createdAt: createdAt.toISOString(), ...detail };
}

export async function findEntry(db: Db, taskId: string, key: string): Promise<EntryRow | undefined> {
  const [row] = await db
    .select()
    .from(entries)
    .where(and(eq(entries.taskId, taskId), eq(entries.key, key)));
  return row;
}

export async function openEntries(db: Db, taskId: string): Promise<EntryRow[]> {
  return db
    .select()
    .from(entries)
    .where(and(eq(entries.taskId, taskId), sql`${entries.open}`))
    .orderBy(entries.seq);
}

export async function addEntry(
  unit: Unit,
  taskId: string,
  key: string,
  text: string,
  detail: Detail,
): Promise<EntryRow> {
  const [task] = await unit.tx
    .update(tasks)
    .set({ lastSeq: sql`${tasks.lastSeq} + 1`, updatedAt: new Date() })
    .where(eq(tasks.id, taskId))
    .returning({ seq: tasks.lastSeq });
  if (!task) throw notFound("task", taskId);
  const row: EntryRow = {
    taskId,
    seq: task.seq,
    key,
    id: newId(),
    revision: 1,
    text: storable(text),
    detail,
    open: isOpen(detail),
    turnId: null,
    createdAt: new Date(),
  };
  await unit.tx.insert(entries).values(row);
  unit.publish({ type: "entry", taskId, entry: toEntry(row) });
  return row;
}

export async function changeEntry(
  unit: Unit,
  row: EntryRow,
  change: Partial<Pick<EntryRow, "text" | "detail" | "turnId">>,
): Promise<void> {
  const columns = { ...change, revision: row.revision + 1, open: isOpen(change.detail ?? row.detail) };
  await unit.tx
    .update(entries)
    .set(columns)
    .where(and(eq(entries.taskId, row.taskId), eq(entries.seq, row.seq)));
  unit.publish({ type: "entry", taskId: row.taskId, entry: toEntry({ ...row, ...columns }) });
}

export async function addNotice(
  unit: Unit,
  taskId: string,
  level: NoticeLevel,
  text: string,
  key?: string,
): Promise<void> {
  if (key !== undefined && (await findEntry(unit.tx, taskId, `notice:${key}`))) return;
  await addEntry(unit, taskId, `notice:${key ?? newId()}`, text, { kind: "notice", level });
}

/** Adds a notice, or changes the one that has this key. */
export async function restateNotice(
  unit: Unit,
  taskId: string,
  level: NoticeLevel,
  text: string,
  key: string,
): Promise<void> {
  const row = await findEntry(unit.tx, taskId, `notice:${key}`);
  if (!row) await addNotice(unit, taskId, level, text, key);
  else if (row.text !== storable(text))
    await changeEntry(unit, row, { text: storable(text), detail: { kind: "notice", level } });
}

interface Message {
  author: "person" | "deskhand";
  text: string;
  mode: MessageMode;
  key?: string;
  /** Copies its files in. It is not called for a message that was there already. */
  attach?(): Promise<ThreadFile[]>;
}

/** `added` is false when a message with this key was there already. */
export async function addMessage(
  unit: Unit,
  taskId: string,
  message: Message,
): Promise<{ entry: Entry; added: boolean }> {
  const { author, text, mode } = message;
  const key = `${author}:${message.key ?? newId()}`;
  const earlier = await findEntry(unit.tx, taskId, key);
  if (earlier) return { entry: toEntry(earlier), added: false };
  const attachments = await message.attach?.();
  const row = await addEntry(unit, taskId, key, text, {
    kind: "message",
    author,
    mode,
    delivery: "pending",
    repeated: false,
    ...(attachments?.length && { attachments }),
  });
  unit.publish({ type: "task", taskId });
  return { entry: toEntry(row), added: true };
}

function isOpen(detail: Detail): boolean {
  if (detail.kind === "message") return detail.delivery === "pending";
  if (detail.kind === "tool") return detail.tool.status === "running";
  return (detail.kind === "question" || detail.kind === "permission") && detail.open;
}

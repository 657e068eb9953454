import type { Entry, MessageMode, NoticeLevel, ThreadFile } from "@deskhand/protocol";
import { and, eq, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { storable } from "../../base/db/text.ts";
import { notFound } from "../../base/errors.ts";
import { newId } from "../../base/ids.ts";
import type { LockedTask } from "../aggregate/lock.ts";
import { noteSteering } from "../tasks/steering.ts";
import { tasks } from "../tasks/tables.ts";
import { type Detail, type EntryRow, entries } from "./tables.ts";

export function toEntry({ seq, revision, text, createdAt, detail, abandoned }: EntryRow): Entry {
  return { seq, revision, text, createdAt: createdAt.toISOString(), ...detail, ...(abandoned && { abandoned }) };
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

/** `at` is when it happened, which for what a sandbox replays is not now. */
export async function addEntry(
  task: LockedTask,
  key: string,
  text: string,
  detail: Detail,
  at = new Date(),
): Promise<EntryRow> {
  const taskId = task.id;
  const [counted] = await task.tx
    .update(tasks)
    .set({ lastSeq: sql`${tasks.lastSeq} + 1`, updatedAt: new Date() })
    .where(eq(tasks.id, taskId))
    .returning({ seq: tasks.lastSeq });
  if (!counted) throw notFound("task", taskId);
  const row: EntryRow = {
    taskId,
    seq: counted.seq,
    key,
    id: newId(),
    revision: 1,
    indexedRevision: 0,
    text: storable(text),
    detail,
    open: isOpen(detail),
    turnId: null,
    abandoned: false,
    createdAt: at,
  };
  await task.tx.insert(entries).values(row);
  task.unit.publish({ type: "entry", taskId, entry: toEntry(row) });
  return row;
}

export async function changeEntry(
  task: LockedTask,
  row: EntryRow,
  change: Partial<Pick<EntryRow, "text" | "detail" | "turnId">>,
): Promise<void> {
  const columns = { ...change, revision: row.revision + 1, open: isOpen(change.detail ?? row.detail) };
  await task.tx
    .update(entries)
    .set(columns)
    .where(and(eq(entries.taskId, row.taskId), eq(entries.seq, row.seq)));
  task.unit.publish({ type: "entry", taskId: row.taskId, entry: toEntry({ ...row, ...columns }) });
}

export async function addNotice(
  task: LockedTask,
  level: NoticeLevel,
  text: string,
  key?: string,
  at?: Date,
): Promise<void> {
  if (key !== undefined && (await findEntry(task.tx, task.id, `notice:${key}`))) return;
  await addEntry(task, `notice:${key ?? newId()}`, text, { kind: "notice", level }, at);
}

/** Adds a notice, or changes the one that has this key. */
export async function restateNotice(task: LockedTask, level: NoticeLevel, text: string, key: string): Promise<void> {
  const row = await findEntry(task.tx, task.id, `notice:${key}`);
  if (!row) await addNotice(task, level, text, key);
  else if (row.text !== storable(text))
    await changeEntry(task, row, { text: storable(text), detail: { kind: "notice", level } });
}

interface Message {
  author: "person" | "deskhand";
  text: string;
  mode: MessageMode;
  key?: string;
  /** Copies its files in. It is not called for a message that was there already. */
  attach?(): Promise<ThreadFile[]>;
}

const messageKey = (author: Message["author"], key: string): string => `${author}:${key}`;

/** The message that a person sent with this key. */
export async function findMessage(db: Db, taskId: string, key: string): Promise<Entry | null> {
  const row = await findEntry(db, taskId, messageKey("person", key));
  return row ? toEntry(row) : null;
}

/** `added` is false when a message with this key was there already. */
export async function addMessage(task: LockedTask, message: Message): Promise<{ entry: Entry; added: boolean }> {
  const { author, text, mode } = message;
  const key = messageKey(author, message.key ?? newId());
  const earlier = await findEntry(task.tx, task.id, key);
  if (earlier) return { entry: toEntry(earlier), added: false };
  const attachments = await message.attach?.();
  const by = author === "person" ? task.unit.by.person : undefined;
  if (by) await noteSteering(task.unit, task.id);
  const row = await addEntry(task, key, text, {
    kind: "message",
    author,
    ...(by && { by }),
    mode,
    delivery: "pending",
    repeated: false,
    ...(attachments?.length && { attachments }),
  });
  task.announce({ type: "message.added", seq: row.seq });
  return { entry: toEntry(row), added: true };
}

/** Moves a task's pieces into their entries. Readers see no change. */
export async function foldPieces(task: LockedTask): Promise<void> {
  await task.tx.execute(sql`with gone as (delete from pieces where task_id = ${task.id} returning *)
    update entries set text = entries.text || tail.text, revision = tail.revision
    from (select seq, max(revision) as revision, string_agg(text, '' order by revision) as text
      from gone group by seq) as tail
    where task_id = ${task.id} and entries.seq = tail.seq`);
}

/** The thread as it stood when a turn began, less the messages that waited for that turn or a later one. */
export interface ThreadCut {
  turn: number;
  afterSeq: number;
  /** The entries that were abandoned then. */
  abandoned: number[];
}

/**
 * For a fork. What is still open belongs to the source's turn, which goes on. Its web approvals stay with it too.
 * Returns the place of the last entry that was copied.
 */
export async function copyThread(source: LockedTask, fork: LockedTask, cut?: ThreadCut): Promise<number> {
  await foldPieces(source);
  const stood = cut
    ? sql`seq <= ${cut.afterSeq} and seq <> all(${sql.param(cut.abandoned)}::int[])
      and not exists (select from turns where turns.id = turn_id and number >= ${cut.turn})`
    : sql`not abandoned`;
  const { rows } = await fork.tx.execute<{ seq: number }>(sql`with copied as (
    insert into entries (task_id, seq, key, id, text, detail, open, created_at)
    select ${fork.id}, seq, 'fork:' || key, id, text, detail, false, created_at
    from entries where task_id = ${source.id} and not open and detail->>'kind' <> 'web' and ${stood}
    returning seq) select coalesce(max(seq), 0) as seq from copied`);
  return rows[0]?.seq ?? 0;
}

function isOpen(detail: Detail): boolean {
  if (detail.kind === "message") return detail.delivery === "pending";
  if (detail.kind === "tool") return detail.tool.status === "running";
  return (detail.kind === "question" || detail.kind === "permission") && detail.open;
}

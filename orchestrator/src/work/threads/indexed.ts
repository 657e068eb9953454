import { and, desc, eq, gt, lt, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import type { LockedTask } from "../aggregate/lock.ts";
import { type TaskRow, tasks } from "../tasks/tables.ts";
import { tailsOf, whole } from "./pieces.ts";
import { type EntryRow, entries } from "./tables.ts";

type Unindexed = Pick<TaskRow, "id" | "projectId" | "serial" | "title" | "indexedTitle" | "lastSeq">;
type Seen = Pick<EntryRow, "seq" | "revision" | "text">;

const BATCH = { entries: 1000, bytes: 500_000 };
const changedEntry = lt(entries.indexedRevision, entries.revision);

/** Those whose title or thread has changed since search last read it, newest first. Trials are never searched. */
export function unindexedTasks(db: Db): Promise<Unindexed[]> {
  const { id, projectId, serial, title, indexedTitle, lastSeq } = tasks;
  const changed = sql`${id} = any (array(
    select ${id} from ${tasks} where ${indexedTitle} is distinct from ${title}
    union select ${entries.taskId} from ${entries} where ${changedEntry}))`;
  return db
    .select({ id, projectId, serial, title, indexedTitle, lastSeq })
    .from(tasks)
    .where(and(changed, eq(tasks.trial, false)))
    .orderBy(desc(serial));
}

/** The next few. A reply that is still streaming changes its revision when it ends, and so is read again. */
export async function unindexedEntries(
  db: Db,
  taskId: string,
  after: number,
): Promise<{ entries: Seen[]; more: boolean }> {
  const { seq, revision } = entries;
  const waiting = and(eq(entries.taskId, taskId), gt(seq, after), changedEntry);
  const sizes = await db
    .select({ seq, before: sql<string>`sum(octet_length(text)) over (order by seq) - octet_length(text)` })
    .from(entries)
    .where(waiting)
    .orderBy(seq)
    .limit(BATCH.entries + 1);
  const left = sizes.find(({ before }, index) => index === BATCH.entries || Number(before) > BATCH.bytes);
  const batch = await db
    .select({ seq, revision, text: whole.text })
    .from(entries)
    .leftJoin(...tailsOf(taskId))
    .where(and(waiting, left && lt(seq, left.seq)))
    .orderBy(seq);
  return { entries: batch, more: left !== undefined };
}

/** Search only ever adds a thread's words. This has it start over, so that words which were taken back find nothing. */
export async function markUnindexed({ tx, id }: LockedTask): Promise<void> {
  await tx.update(tasks).set({ indexedTitle: null }).where(eq(tasks.id, id));
  await tx.update(entries).set({ indexedRevision: 0 }).where(eq(entries.taskId, id));
}

/** Nothing that a person sees has changed, so nobody is told. */
export async function markIndexed({ tx, id }: LockedTask, indexedTitle: string, seen: Seen[]): Promise<void> {
  await tx
    .update(tasks)
    .set({ indexedTitle })
    .where(and(eq(tasks.id, id), sql`${tasks.indexedTitle} is distinct from ${indexedTitle}`));
  const [seqs, revisions] = [seen.map(({ seq }) => seq), seen.map(({ revision }) => revision)];
  await tx.execute(sql`update entries set indexed_revision = seen.revision
    from unnest(${sql.param(seqs)}::int[], ${sql.param(revisions)}::int[]) as seen (seq, revision)
    where task_id = ${id} and entries.seq = seen.seq`);
}

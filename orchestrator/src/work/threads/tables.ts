import type { Entry } from "@deskhand/protocol";
import { sql } from "drizzle-orm";
import { boolean, index, integer, jsonb, pgTable, primaryKey, text, unique } from "drizzle-orm/pg-core";
import { createdAt } from "../../base/db/columns.ts";
import { taskReference } from "../tasks/tables.ts";

type Own<E> = E extends Entry ? Omit<E, "seq" | "revision" | "text" | "createdAt" | "abandoned"> : never;
/** An entry's kind, with the fields that only that kind has. */
export type Detail = Own<Entry>;

/** Starts the key of the notice that a sandbox restarts. */
export const RESTART_KEY = "restart:";

/** Which of the timeline's marks an entry makes, if any. */
export const markKind = sql.raw(`(case
  when key like 'notice:${RESTART_KEY}%' then 'restart'
  when detail->'tool'->>'status' = 'failed' or detail->>'level' = 'error' then 'failure'
  when detail->>'kind' in ('message', 'question', 'permission') then 'message'
  when detail->'tool'->>'kind' = 'edit' then 'edit'
  when detail->'tool'->>'kind' = 'execute' then 'command' end)`);

export const entries = pgTable(
  "entries",
  {
    taskId: taskReference(),
    seq: integer("seq").notNull(),
    /** Chosen by the writer, so that writing again changes this entry rather than adding one. */
    key: text("key").notNull(),
    /** Names a message in prompts. */
    id: text("id").notNull(),
    revision: integer("revision").notNull().default(1),
    /** The revision whose words search knows. */
    indexedRevision: integer("indexed_revision").notNull().default(0),
    text: text("text").notNull(),
    detail: jsonb("detail").$type<Detail>().notNull(),
    /** An undelivered message, a running tool call or an unanswered question. */
    open: boolean("open").notNull(),
    /** The turn that carries this message. */
    turnId: text("turn_id"),
    /** A rewind went back to before it, so no agent is told of it. An undo clears this. */
    abandoned: boolean("abandoned").notNull().default(false),
    createdAt: createdAt(),
  },
  (table) => [
    primaryKey({ columns: [table.taskId, table.seq] }),
    unique().on(table.taskId, table.key),
    index("entries_open_index").on(table.taskId).where(sql`${table.open}`),
    index("entries_unindexed_index")
      .on(table.taskId, table.seq)
      .where(sql`${table.indexedRevision} < ${table.revision}`),
    index().on(table.turnId).where(sql`${table.turnId} is not null`),
    index("entries_time_index").on(table.taskId, table.createdAt),
    index("entries_marks_index").on(table.taskId, markKind, table.createdAt),
  ],
);
export type EntryRow = typeof entries.$inferSelect;

/** What was streamed onto the end of a reply or a thought, kept apart until it is finished so that nothing is rewritten. */
export const pieces = pgTable(
  "pieces",
  {
    taskId: taskReference(),
    seq: integer("seq").notNull(),
    /** The entry's, once this piece is added. */
    revision: integer("revision").notNull(),
    text: text("text").notNull(),
  },
  (table) => [primaryKey({ columns: [table.taskId, table.seq, table.revision] })],
);

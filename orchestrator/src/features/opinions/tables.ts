import type { Opinion, OpinionComment, OpinionState, ReviewedRange } from "@deskhand/protocol";
import { sql } from "drizzle-orm";
import { boolean, index, integer, jsonb, pgTable, primaryKey, text, uniqueIndex } from "drizzle-orm/pg-core";
import { createdAt, moment } from "../../base/db/columns.ts";
import { taskReference } from "../../work/tasks/tables.ts";

export const opinions = pgTable(
  "opinions",
  {
    /** Its reviewer's task has the same id, and is deleted once the opinion has ended. */
    id: text("id").primaryKey(),
    taskId: taskReference(),
    reviewed: jsonb("reviewed").$type<ReviewedRange[]>().notNull(),
    agent: text("agent").notNull(),
    model: jsonb("model").$type<Opinion["model"]>(),
    state: text("state").$type<OpinionState>().notNull(),
    reason: text("reason"),
    summary: text("summary"),
    createdAt: createdAt(),
    /** When its sandbox left the queue. */
    startedAt: moment("started_at"),
    endedAt: moment("ended_at"),
  },
  (table) => [
    index().on(table.taskId, table.createdAt),
    uniqueIndex("opinions_open_index").on(table.taskId).where(sql`${table.endedAt} is null`),
  ],
);
export type OpinionRow = typeof opinions.$inferSelect;

export const opinionComments = pgTable(
  "opinion_comments",
  {
    taskId: taskReference(),
    number: integer("number").notNull(),
    opinionId: text("opinion_id")
      .notNull()
      .references(() => opinions.id, { onDelete: "cascade" }),
    repository: text("repository").notNull(),
    path: text("path").notNull(),
    side: text("side").$type<OpinionComment["side"]>().notNull(),
    line: integer("line").notNull(),
    quote: text("quote").notNull(),
    text: text("text").notNull(),
    state: text("state").$type<OpinionComment["state"]>().notNull().default("draft"),
    edited: boolean("edited").notNull().default(false),
  },
  (table) => [primaryKey({ columns: [table.taskId, table.number] }), index().on(table.opinionId)],
);

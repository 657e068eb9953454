import type { CommentPlace } from "@deskhand/protocol";
import { boolean, integer, jsonb, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { createdAt } from "../../base/db/columns.ts";
import { userReference, users } from "../../work/people/tables.ts";
import { taskReference } from "../../work/tasks/tables.ts";

export const discussions = pgTable(
  "discussions",
  {
    taskId: taskReference(),
    /** That of its first comment. */
    number: integer("number").notNull(),
    revision: integer("revision").notNull().default(1),
    place: jsonb("place").$type<CommentPlace>().notNull(),
    resolvedBy: text("resolved_by").references(() => users.id),
  },
  (table) => [primaryKey({ columns: [table.taskId, table.number] })],
);

export const comments = pgTable(
  "comments",
  {
    taskId: taskReference(),
    number: integer("number").notNull(),
    discussion: integer("discussion").notNull(),
    authorId: userReference("author_id"),
    /** Null once it is deleted. The row stays, so that a number that someone has read never names other words. */
    text: text("text"),
    edited: boolean("edited").notNull().default(false),
    sentBy: text("sent_by").references(() => users.id),
    /** Names the request that posted it, so that a repeat posts no other. */
    key: text("key"),
    createdAt: createdAt(),
  },
  (table) => [primaryKey({ columns: [table.taskId, table.number] })],
);
export type CommentRow = typeof comments.$inferSelect;

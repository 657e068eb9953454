import type { Actor } from "@deskhand/protocol";
import { sql } from "drizzle-orm";
import { bigint, boolean, index, jsonb, pgTable, text } from "drizzle-orm/pg-core";
import { createdAt } from "../db/columns.ts";

/** The outbox. Its rows that have a text are the audit log. No foreign keys: an event outlives what it is about. */
export const events = pgTable(
  "events",
  {
    id: bigint("id", { mode: "number" }).primaryKey().generatedAlwaysAsIdentity(),
    actor: jsonb("actor").$type<Actor>().notNull(),
    /** A fact's type, or a deed's action. */
    action: text("action").notNull(),
    text: text("text"),
    data: jsonb("data"),
    taskId: text("task_id"),
    projectId: text("project_id"),
    where: text("place"),
    /** It has yet to be handed to webhooks and notifications. */
    unsent: boolean("unsent").notNull().default(false),
    createdAt: createdAt(),
  },
  (table) => [
    index().on(table.taskId, table.id),
    index().on(table.projectId, table.id),
    index().on(table.createdAt),
    index("events_deeds_index").on(table.id).where(sql`${table.text} is not null`),
    index("events_unsent_index").on(table.id).where(sql`${table.unsent}`),
  ],
);

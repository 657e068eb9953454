import type { Stage, TurnOutcome } from "@deskhand/protocol";
import { sql } from "drizzle-orm";
import { boolean, integer, pgTable, text, unique, uniqueIndex } from "drizzle-orm/pg-core";
import { moment } from "../db/columns.ts";
import { taskReference } from "../tasks/tables.ts";

export const turns = pgTable(
  "turns",
  {
    id: text("id").primaryKey(),
    taskId: taskReference(),
    number: integer("number").notNull(),
    /** The work that it was asked to do. */
    stage: text("stage").$type<Extract<Stage, "planning" | "implementing">>().notNull(),
    /** An ended turn is concluded once the task's stage has taken account of it. */
    state: text("state").$type<"open" | "ended" | "concluded">().notNull().default("open"),
    /** A turn outlives a sandbox's attempt, and is then prompted again under a new id. */
    promptId: text("prompt_id").notNull(),
    attempt: integer("attempt").notNull(),
    started: boolean("started").notNull().default(false),
    /** The sandbox has restarted since the agent was last prompted. */
    restarted: boolean("restarted").notNull(),
    interruptWanted: boolean("interrupt_wanted").notNull().default(false),
    activeAt: moment("active_at").notNull().defaultNow(),
    silent: boolean("silent").notNull().default(false),
    outcome: text("outcome").$type<TurnOutcome>(),
    reason: text("reason"),
    changed: boolean("changed").notNull().default(false),
  },
  (table) => [
    unique().on(table.taskId, table.number),
    uniqueIndex("turns_current_index").on(table.taskId).where(sql`${table.state} <> 'concluded'`),
  ],
);
export type TurnRow = typeof turns.$inferSelect;

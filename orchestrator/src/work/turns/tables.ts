import type { Stage, TurnOutcome } from "@deskhand/protocol";
import { sql } from "drizzle-orm";
import { boolean, index, integer, jsonb, pgTable, text, unique, uniqueIndex } from "drizzle-orm/pg-core";
import { moment } from "../../base/db/columns.ts";
import { taskReference } from "../tasks/tables.ts";
import type { Sighted } from "./witness.ts";

/** Why a turn that the agent had ended was told to go on. */
export type Nudge = "length" | "unfinished" | "empty" | "outage";

export const turns = pgTable(
  "turns",
  {
    id: text("id").primaryKey(),
    taskId: taskReference(),
    number: integer("number").notNull(),
    /** The thread's last entry when it began. */
    afterSeq: integer("after_seq").notNull().default(0),
    /** The work that it was asked to do. */
    stage: text("stage").$type<Extract<Stage, "planning" | "implementing">>().notNull(),
    /** The id of the person whose usage it counts as. */
    chargedTo: text("charged_to"),
    /** An ended turn is concluded once the task's stage has taken account of it. */
    state: text("state").$type<"open" | "ended" | "concluded">().notNull().default("open"),
    /** A turn outlives a sandbox's attempt, and is then prompted again under a new id. */
    promptId: text("prompt_id").notNull(),
    attempt: integer("attempt").notNull(),
    started: boolean("started").notNull().default(false),
    /** The sandbox has restarted since the agent was last prompted. */
    restarted: boolean("restarted").notNull(),
    interruptWanted: boolean("interrupt_wanted").notNull().default(false),
    startedAt: moment("started_at").notNull().defaultNow(),
    /** Null while it is open. */
    endedAt: moment("ended_at"),
    activeAt: moment("active_at").notNull().defaultNow(),
    silent: boolean("silent").notNull().default(false),
    /** What the model gateway last saw under the present prompt. */
    lastRequest: jsonb("last_request").$type<Sighted>(),
    /** The model has given a whole reply in it. */
    answered: boolean("answered").notNull().default(false),
    /** Each time that it was told to go on. */
    nudges: jsonb("nudges").$type<Nudge[]>().notNull().default([]),
    /** The present prompt is the last of those, and not the turn's messages. */
    nudging: boolean("nudging").notNull().default(false),
    /** When a failing provider is next asked: by the gateway while the turn is open, and afterwards by a new turn. */
    retryAt: moment("retry_at"),
    /** How many turns in a row, this one included, the task has begun by itself after an outage. */
    retries: integer("retries").notNull().default(0),
    outcome: text("outcome").$type<TurnOutcome>(),
    reason: text("reason"),
    /** The agent's closing message. */
    summary: text("summary"),
    changed: boolean("changed").notNull().default(false),
    /** A rewind went back to before it. An undo clears this. */
    abandoned: boolean("abandoned").notNull().default(false),
  },
  (table) => [
    unique().on(table.taskId, table.number),
    uniqueIndex("turns_current_index").on(table.taskId).where(sql`${table.state} <> 'concluded'`),
    index("turns_retry_index").on(table.retryAt).where(sql`${table.retryAt} is not null`),
  ],
);
export type TurnRow = typeof turns.$inferSelect;

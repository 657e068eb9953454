import type { SandboxState, StartupRun, Unsaved } from "@deskhand/protocol";
import { sql } from "drizzle-orm";
import { bigint, boolean, index, integer, jsonb, pgTable, text } from "drizzle-orm/pg-core";
import { moment } from "../../base/db/columns.ts";
import { taskReference } from "../tasks/tables.ts";

export type Wanted = "running" | "sleeping" | "stopped";

/** The first three lead to a running sandbox. The last three end one, and once begun they are seen through. */
export type Phase = "launching" | "launched" | "ready" | "saving" | "closing" | "destroying";

/**
 * How far a rewind has come. While `saving`, the task is as it was. From `placing` on it has gone back, and what is left
 * is to make the earlier checkpoint the newest, and then to have the volume follow that.
 */
export type Rewinding = "saving" | "placing" | "restoring";

/** Something may have to be done for it. A sweep uses the very words of the index, so it reads no finished task. */
export const RESTLESS = sql`(wanted = 'running' or phase is not null
  or state not in ('none', 'sleeping', 'stopped', 'failed') or (wanted = 'stopped' and id is not null and state <> 'stopped'))`;

export const sandboxes = pgTable(
  "sandboxes",
  {
    taskId: taskReference().primaryKey(),
    /** What the runtime knows it by. Null while it has no container, volume or subnet. A stopped one may keep its volume. */
    id: text("id").unique(),
    /** Rises with each change that a decision rests on, so that a step decided on an older row is refused. */
    version: integer("version").notNull().default(0),
    wanted: text("wanted").$type<Wanted>().notNull().default("stopped"),
    state: text("state").$type<SandboxState>().notNull().default("none"),
    phase: text("phase").$type<Phase>(),
    reason: text("reason"),
    attempt: integer("attempt").notNull().default(0),
    restarts: integer("restarts").notNull().default(0),
    runtimeId: text("runtime_id"),
    /** Nothing has run on the volume since its last checkpoint. */
    saved: boolean("saved").notNull().default(true),
    /** What that checkpoint left out. While there is any, only a person's word destroys the volume. */
    unsaved: jsonb("unsaved").$type<Unsaved>(),
    /** Which of its checkouts have been destroyed. The next start mends them. */
    damage: text("damage"),
    rewinding: text("rewinding").$type<Rewinding>(),
    /** What `desk` reported as the end of this attempt. */
    crash: text("crash"),
    lastLog: text("last_log"),
    /** When it entered its state or phase. */
    since: moment("since").notNull().defaultNow(),
    restartAt: moment("restart_at"),
    activeAt: moment("active_at").notNull().defaultNow(),
    epoch: integer("epoch").notNull().default(0),
    journalId: text("journal_id"),
    journalNumber: bigint("journal_number", { mode: "number" }).notNull().default(0),
    startup: jsonb("startup").$type<StartupRun>(),
    diskBytes: bigint("disk_bytes", { mode: "number" }),
  },
  (table) => [
    index().on(table.state, table.wanted),
    index("sandboxes_restless_index").on(table.taskId).where(RESTLESS),
    index("sandboxes_rewinding_index").on(table.taskId).where(sql`${table.rewinding} is not null`),
  ],
);
export type SandboxRow = typeof sandboxes.$inferSelect;

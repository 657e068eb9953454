import type { TaskCheck } from "@deskhand/protocol";
import { sql } from "drizzle-orm";
import { boolean, index, integer, json, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { taskReference } from "../../work/tasks/tables.ts";

/** Commits by the names of their repositories, the primary one first. */
export type Commits = Record<string, string>;

/** What made a check fail: its own command, or the project's script before it. Null if it passed. */
export type Culprit = "command" | "script" | null;

/** A task's latest run of its project's checks. They run together, since one may use what an earlier one built. */
export const checkRuns = pgTable(
  "check_runs",
  {
    taskId: taskReference().primaryKey(),
    id: text("id").notNull(),
    /** As the API shows them. Not `jsonb`, which would reorder their commits. */
    checks: json("checks").$type<TaskCheck[]>().notNull(),
    pending: boolean("pending").notNull(),
    /** A turn made its commits, so a failure goes to the agent. */
    forAgent: boolean("for_agent").notNull(),
    /** How often in a row the agent has been sent failures, and where in the thread it last was. */
    rounds: integer("rounds").notNull(),
    toldSeq: integer("told_seq"),
    /** How each check, by name, fared on the base branch. `key` stands for the commits and commands of that run. */
    base: json("base").$type<{ key: string; culprits: [string, Culprit][] }>(),
  },
  (table) => [index("check_runs_pending_index").on(table.taskId).where(sql`${table.pending}`)],
);
export type RunRow = typeof checkRuns.$inferSelect;

export const checkLogs = pgTable(
  "check_logs",
  {
    taskId: taskReference(),
    name: text("name").notNull(),
    onBase: boolean("on_base").notNull(),
    run: text("run").notNull(),
    text: text("text").notNull(),
    end: integer("end").notNull(),
  },
  (table) => [primaryKey({ columns: [table.taskId, table.name, table.onBase] })],
);

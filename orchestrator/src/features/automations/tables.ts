import type { RunState, RunTrigger } from "@deskhand/protocol";
import { sql } from "drizzle-orm";
import {
  bigint,
  bigserial,
  boolean,
  customType,
  doublePrecision,
  index,
  integer,
  pgTable,
  text,
  unique,
} from "drizzle-orm/pg-core";
import { createdAt, moment } from "../../base/db/columns.ts";
import { userReference } from "../../work/people/tables.ts";
import { projectReference } from "../../work/projects/tables.ts";
import { tasks } from "../../work/tasks/tables.ts";

const bytes = customType<{ data: Buffer }>({ dataType: () => "bytea" });

export const automations = pgTable(
  "automations",
  {
    id: text("id").primaryKey(),
    projectId: projectReference(),
    name: text("name").notNull(),
    makerId: userReference("maker_id"),
    prompt: text("prompt").notNull(),
    skipPlan: boolean("skip_plan").notNull(),
    base: text("base"),
    agent: text("agent"),
    provider: text("provider"),
    model: text("model"),
    cron: text("cron"),
    timezone: text("timezone").notNull(),
    /** The schedule's first time that has made no run yet. Null with no schedule, and while it is paused. */
    nextAt: moment("next_at"),
    /** Its address's secret, sealed by the vault. Null when it has no address. */
    secret: text("secret"),
    label: text("label"),
    mention: text("mention"),
    /** When the label or the mention was last changed. What happened on the forge before then starts nothing. */
    listeningSince: moment("listening_since").notNull(),
    budgetTokens: bigint("budget_tokens", { mode: "number" }),
    budgetCost: doublePrecision("budget_cost"),
    runsPerDay: integer("runs_per_day").notNull(),
    pullRequest: boolean("pull_request").notNull(),
    /** Why it is paused, while it is. */
    paused: text("paused"),
    /** Why its labels and mentions cannot be read from the forge. */
    problem: text("problem"),
    /** How many runs in a row have failed. */
    failures: integer("failures").notNull().default(0),
    createdAt: createdAt(),
  },
  (table) => [unique().on(table.projectId, table.name)],
);
export type AutomationRow = typeof automations.$inferSelect;

export const automationRuns = pgTable(
  "automation_runs",
  {
    id: text("id").primaryKey(),
    /** The order of arrival. */
    serial: bigserial("serial", { mode: "number" }).notNull(),
    automationId: text("automation_id")
      .notNull()
      .references(() => automations.id, { onDelete: "cascade" }),
    trigger: text("trigger").$type<RunTrigger>().notNull(),
    /** Names what triggered it, so that a repeat makes no other. */
    key: text("key").notNull(),
    /** The first of the failed runs that a person had it repeat. */
    againOf: text("again_of"),
    state: text("state").$type<RunState>().notNull(),
    reason: text("reason"),
    /** Skips in a row with one reason share a row. */
    times: integer("times").notNull().default(1),
    title: text("title"),
    note: text("note"),
    source: text("source"),
    continue: text("continue"),
    fileName: text("file_name"),
    taskId: text("task_id")
      .unique()
      .references(() => tasks.id, { onDelete: "set null" }),
    /** Its pull request has been asked for, and is not asked for again. */
    offered: boolean("offered").notNull().default(false),
    createdAt: createdAt(),
    startedAt: moment("started_at"),
    endedAt: moment("ended_at"),
  },
  (table) => [
    unique().on(table.automationId, table.key),
    index().on(table.automationId, table.serial),
    index().on(table.automationId, table.startedAt),
    index("automation_runs_open_index").on(table.automationId).where(sql`${table.endedAt} is null`),
  ],
);
export type RunRow = typeof automationRuns.$inferSelect;

/** What a trigger brought. It is kept while its run is open or has failed, and its task has a copy. */
export const automationFiles = pgTable("automation_files", {
  runId: text("run_id")
    .primaryKey()
    .references(() => automationRuns.id, { onDelete: "cascade" }),
  bytes: bytes("bytes").notNull(),
});

import type { SourcedPrice } from "@deskhand/protocol";
import {
  bigint,
  bigserial,
  doublePrecision,
  index,
  integer,
  pgTable,
  primaryKey,
  text,
  unique,
} from "drizzle-orm/pg-core";
import { userReference } from "../../../work/people/tables.ts";
import { projects } from "../../../work/projects/tables.ts";
import { taskReference, tasks } from "../../../work/tasks/tables.ts";

const count = (name: string) => bigint(name, { mode: "number" }).notNull();

/** What one turn used of one model in one month. */
export const spending = pgTable(
  "spending",
  {
    id: bigserial("id", { mode: "number" }).primaryKey(),
    /** Deleting a task gives no money back, so its rows stay in the project's total. */
    taskId: text("task_id").references(() => tasks.id, { onDelete: "set null" }),
    /** Nor does deleting a project: its rows stay in each person's total. */
    projectId: text("project_id").references(() => projects.id, { onDelete: "set null" }),
    turn: integer("turn").notNull(),
    /** Empty for nobody, since a null would not be unique. */
    personId: text("person_id").notNull().default(""),
    /** In UTC, such as 2027-01. Empty in rows that are older than this column. */
    month: text("month").notNull().default(""),
    provider: text("provider").notNull(),
    model: text("model").notNull(),
    requests: count("requests"),
    input: count("input"),
    cacheRead: count("cache_read"),
    cacheWrite: count("cache_write"),
    output: count("output"),
    estimatedInput: count("estimated_input"),
    estimatedOutput: count("estimated_output"),
  },
  (table) => [
    unique("spending_account_unique").on(
      table.taskId,
      table.turn,
      table.provider,
      table.model,
      table.personId,
      table.month,
    ),
    index().on(table.projectId),
    index().on(table.month, table.personId),
  ],
);

/** The prices in force, in US dollars for a million tokens. A price outlives its provider, as what was spent does. */
export const prices = pgTable(
  "prices",
  {
    provider: text("provider").notNull(),
    model: text("model").notNull(),
    input: doublePrecision("input").notNull(),
    output: doublePrecision("output").notNull(),
    cacheRead: doublePrecision("cache_read"),
    cacheWrite: doublePrecision("cache_write"),
    source: text("source").$type<SourcedPrice["source"]>().notNull().default("person"),
  },
  (table) => [primaryKey({ columns: [table.provider, table.model] })],
);

export const budgets = pgTable("budgets", {
  taskId: taskReference().primaryKey(),
  /** Null takes the project's. */
  tokens: bigint("tokens", { mode: "number" }),
  cost: doublePrecision("cost"),
  /** Why the task is paused, while it is. */
  pause: text("pause"),
});

/** What a person may use in each calendar month, over all projects. Null is no limit. */
export const monthlyBudgets = pgTable("monthly_budgets", {
  userId: userReference().primaryKey(),
  tokens: bigint("tokens", { mode: "number" }),
  cost: doublePrecision("cost"),
});

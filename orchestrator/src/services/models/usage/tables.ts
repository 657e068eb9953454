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
import { projects } from "../../../work/projects/tables.ts";
import { taskReference, tasks } from "../../../work/tasks/tables.ts";

const count = (name: string) => bigint(name, { mode: "number" }).notNull();

/** What one turn used of one model. */
export const spending = pgTable(
  "spending",
  {
    id: bigserial("id", { mode: "number" }).primaryKey(),
    projectId: text("project_id")
      .notNull()
      .references(() => projects.id, { onDelete: "cascade" }),
    /** Deleting a task gives no money back, so its rows stay in the project's total. */
    taskId: text("task_id").references(() => tasks.id, { onDelete: "set null" }),
    turn: integer("turn").notNull(),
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
  (table) => [unique().on(table.taskId, table.turn, table.provider, table.model), index().on(table.projectId)],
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

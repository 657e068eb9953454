import type { RelayedTool } from "@deskhand/protocol/link";
import { boolean, jsonb, pgTable, primaryKey, text, unique } from "drizzle-orm/pg-core";
import { moment } from "../../base/db/columns.ts";
import { projectReference } from "../../work/projects/tables.ts";
import { taskReference } from "../../work/tasks/tables.ts";

export type StoredTool = Omit<RelayedTool, "integration" | "tool">;

export const integrations = pgTable(
  "integrations",
  {
    /** New whenever the address or the access is replaced, so that nothing under way touches the new one. */
    id: text("id").primaryKey(),
    projectId: projectReference(),
    name: text("name").notNull(),
    url: text("url").notNull(),
    /** An administrator gave the address, so it may be private. */
    trusted: boolean("trusted").notNull().default(true),
    /** A `Held` as JSON, sealed by the vault. */
    credential: text("credential").notNull(),
    /** JSON as text: `jsonb` would reorder a schema's properties, and refuse some strings. */
    tools: text("tools").notNull().default("[]"),
    withheld: jsonb("withheld").$type<string[]>().notNull().default([]),
    problem: text("problem"),
    checkedAt: moment("checked_at"),
  },
  (table) => [unique().on(table.projectId, table.name)],
);
export type IntegrationRow = typeof integrations.$inferSelect;

export const toolsOf = (row: Pick<IntegrationRow, "tools">): StoredTool[] => JSON.parse(row.tools);

/** When a task last called each tool. */
export const integrationCalls = pgTable(
  "integration_calls",
  {
    taskId: taskReference(),
    integration: text("integration").notNull(),
    tool: text("tool").notNull(),
    lastAt: moment("last_at").notNull(),
  },
  (table) => [primaryKey({ columns: [table.taskId, table.integration, table.tool] })],
);

import type { Actor } from "@deskhand/protocol";
import { bigint, index, jsonb, pgTable, text } from "drizzle-orm/pg-core";
import { createdAt } from "../../base/db/columns.ts";

/** No foreign keys: an entry outlives what it is about. */
export const auditEntries = pgTable(
  "audit_entries",
  {
    id: bigint("id", { mode: "number" }).primaryKey().generatedAlwaysAsIdentity(),
    actor: jsonb("actor").$type<Actor>().notNull(),
    action: text("action").notNull(),
    text: text("text").notNull(),
    taskId: text("task_id"),
    projectId: text("project_id"),
    where: text("place"),
    createdAt: createdAt(),
  },
  (table) => [index().on(table.taskId, table.id), index().on(table.projectId, table.id), index().on(table.createdAt)],
);

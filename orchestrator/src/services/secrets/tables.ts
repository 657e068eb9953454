import { integer, jsonb, pgTable, primaryKey, text, unique } from "drizzle-orm/pg-core";
import { moment } from "../../base/db/columns.ts";
import { projectReference } from "../../work/projects/tables.ts";
import { taskReference } from "../../work/tasks/tables.ts";

export const secrets = pgTable(
  "secrets",
  {
    id: text("id").primaryKey(),
    projectId: projectReference(),
    name: text("name").notNull(),
    /** As `spellHost` writes them. */
    hosts: jsonb("hosts").$type<string[]>().notNull(),
    /** Sealed by the vault. */
    value: text("value").notNull(),
    updatedAt: moment("updated_at").notNull().defaultNow(),
  },
  (table) => [unique().on(table.projectId, table.name)],
);
export type SecretRow = typeof secrets.$inferSelect;

/** The placeholders that a task's sandbox was given. One that started earlier does not trust the authority. */
export const secretGrants = pgTable(
  "secret_grants",
  {
    taskId: taskReference(),
    secretId: text("secret_id")
      .notNull()
      .references(() => secrets.id, { onDelete: "cascade" }),
  },
  (table) => [primaryKey({ columns: [table.taskId, table.secretId] })],
);

/** One row: the installation's certificate authority, made at first need. */
export const authority = pgTable("authority", {
  row: integer("row").primaryKey().default(1),
  certificate: text("certificate").notNull(),
  /** Sealed by the vault. */
  key: text("key").notNull(),
});

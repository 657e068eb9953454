import type { TokenScope } from "@deskhand/protocol";
import { boolean, index, pgTable, text, unique } from "drizzle-orm/pg-core";
import { createdAt, moment } from "../../base/db/columns.ts";
import { userReference } from "../../work/people/tables.ts";
import { projects } from "../../work/projects/tables.ts";
import { taskReference } from "../../work/tasks/tables.ts";

const credential = () => ({
  id: text("id").primaryKey(),
  /** SHA-256 of the secret, which is random and too long to search for. */
  hash: text("hash").notNull().unique(),
  /** It never has more than this person. */
  userId: userReference(),
  createdAt: createdAt(),
  usedAt: moment("used_at"),
});

export const tokens = pgTable(
  "api_tokens",
  {
    ...credential(),
    name: text("name").notNull(),
    scope: text("scope").$type<TokenScope>().notNull(),
    /** The one project that it reaches. */
    projectId: text("project_id").references(() => projects.id, { onDelete: "cascade" }),
    readOnly: boolean("read_only").notNull().default(false),
    expiresAt: moment("expires_at"),
  },
  (table) => [unique().on(table.userId, table.name)],
);
export type TokenRow = typeof tokens.$inferSelect;

/** View-only links. */
export const shares = pgTable(
  "shares",
  {
    ...credential(),
    taskId: taskReference(),
    createdBy: text("created_by").notNull(),
    /** The named token that made it, which it does not outlive. */
    tokenId: text("token_id").references(() => tokens.id, { onDelete: "cascade" }),
    expiresAt: moment("expires_at").notNull(),
  },
  (table) => [index().on(table.taskId)],
);
export type ShareRow = typeof shares.$inferSelect;

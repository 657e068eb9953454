import type { TokenScope } from "@deskhand/protocol";
import { index, pgTable, text } from "drizzle-orm/pg-core";
import { createdAt, moment } from "../../base/db/columns.ts";
import { taskReference } from "../../work/tasks/tables.ts";

const credential = () => ({
  id: text("id").primaryKey(),
  /** SHA-256 of the secret, which is random and too long to search for. */
  hash: text("hash").notNull().unique(),
  createdAt: createdAt(),
  usedAt: moment("used_at"),
});

export const tokens = pgTable("api_tokens", {
  ...credential(),
  name: text("name").notNull().unique(),
  scope: text("scope").$type<TokenScope>().notNull(),
  expiresAt: moment("expires_at"),
});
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

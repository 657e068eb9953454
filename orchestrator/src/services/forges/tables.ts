import type { ForgeKind } from "@deskhand/protocol";
import { pgTable, text } from "drizzle-orm/pg-core";
import { createdAt, moment } from "../../base/db/columns.ts";

export const forges = pgTable("forges", {
  /** The host, with its port. */
  name: text("name").primaryKey(),
  kind: text("kind").$type<ForgeKind>().notNull(),
  url: text("url").notNull(),
  account: text("account").notNull(),
  /** Sealed by the vault. */
  token: text("token").notNull(),
  problem: text("problem"),
  /** Its rate limit allows no request before this. */
  restUntil: moment("rest_until"),
  createdAt: createdAt(),
});
export type ForgeRow = typeof forges.$inferSelect;

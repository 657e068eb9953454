import type { ForgeKind } from "@deskhand/protocol";
import { pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { createdAt, moment } from "../../base/db/columns.ts";
import { userReference } from "../../work/people/tables.ts";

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

/** A person's own token for a connected forge. */
export const ownTokens = pgTable(
  "own_forge_tokens",
  {
    userId: userReference(),
    forge: text("forge")
      .notNull()
      .references(() => forges.name, { onDelete: "cascade" }),
    /** The forge's address when the token was given. It is sent to no other. */
    url: text("url").notNull(),
    account: text("account").notNull(),
    /** Sealed by the vault. */
    token: text("token").notNull(),
    problem: text("problem"),
  },
  (table) => [primaryKey({ columns: [table.userId, table.forge] })],
);

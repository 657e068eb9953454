import type { Session } from "@deskhand/protocol";
import { index, pgTable, text } from "drizzle-orm/pg-core";
import { createdAt, moment } from "../../base/db/columns.ts";
import { userReference, users } from "../people/tables.ts";

const credential = () => ({
  /** SHA-256 of the secret. */
  hash: text("hash").notNull().unique(),
  /** Stands for the data folder's token at the time. Replacing that, as a restore does, ends the credential. */
  era: text("era").notNull(),
  expiresAt: moment("expires_at").notNull(),
});

/** A signed-in browser. Its row goes when it ends. */
export const sessions = pgTable(
  "sessions",
  {
    id: text("id").primaryKey(),
    userId: userReference(),
    ...credential(),
    method: text("method").$type<Session["method"]>().notNull(),
    device: text("device").notNull(),
    address: text("address"),
    createdAt: createdAt(),
    usedAt: moment("used_at").notNull(),
  },
  (table) => [index().on(table.userId)],
);
export type SessionRow = typeof sessions.$inferSelect;

/** The link that signs a person in once. */
export const invitations = pgTable("invitations", {
  userId: userReference().primaryKey(),
  ...credential(),
  /** The administrator on whose standing it rests. Null if the person made it, or the data folder's token did. */
  madeBy: text("made_by").references(() => users.id),
});

/** For what is signed and not stored, and so cannot be deleted. */
export const revocations = pgTable("sign_in_revocations", {
  /** A person's id, for all their sign-in links so far, or the hash of a signed cookie. */
  of: text("of").primaryKey(),
  at: moment("at").notNull(),
});

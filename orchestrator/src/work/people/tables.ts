import type { Role } from "@deskhand/protocol";
import { sql } from "drizzle-orm";
import { boolean, index, pgTable, primaryKey, text, uniqueIndex } from "drizzle-orm/pg-core";
import { createdAt, moment } from "../../base/db/columns.ts";
import { projectReference } from "../projects/tables.ts";

export const users = pgTable(
  "users",
  {
    id: text("id").primaryKey(),
    name: text("name").notNull(),
    /** For commits and notifications. Nobody is known by it. */
    email: text("email"),
    admin: boolean("admin").notNull().default(false),
    /** The row stays, so that history keeps its names. */
    removedAt: moment("removed_at"),
    createdAt: createdAt(),
  },
  (table) => [uniqueIndex("users_name_index").on(sql`lower(${table.name})`).where(sql`${table.removedAt} is null`)],
);
export type UserRow = typeof users.$inferSelect;

/** The column by which a row belongs to a person. */
export const userReference = (name = "user_id") =>
  text(name)
    .notNull()
    .references(() => users.id);

export const members = pgTable(
  "members",
  {
    projectId: projectReference(),
    userId: userReference(),
    role: text("role").$type<Role>().notNull(),
    /** It came from a group of the sign-on provider, and goes when the person leaves that group. */
    fromGroup: boolean("from_group").notNull().default(false),
  },
  (table) => [primaryKey({ columns: [table.projectId, table.userId] }), index().on(table.userId)],
);

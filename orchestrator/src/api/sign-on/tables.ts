import type { GroupRule } from "@deskhand/protocol";
import { boolean, integer, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { userReference } from "../../work/people/tables.ts";
import { projects } from "../../work/projects/tables.ts";

/** At most one row. */
export const signOn = pgTable("sign_on", {
  row: integer("row").primaryKey().default(1),
  name: text("name").notNull(),
  issuer: text("issuer").notNull(),
  clientId: text("client_id").notNull(),
  sealedSecret: text("sealed_secret"),
  domains: text("domains").array().notNull(),
  groupsClaim: text("groups_claim").notNull(),
});

export const groupRules = pgTable("sign_on_groups", {
  position: integer("position").primaryKey(),
  group: text("group").notNull(),
  role: text("role").$type<GroupRule["role"]>().notNull(),
  projectId: text("project_id").references(() => projects.id, { onDelete: "cascade" }),
});

/** Who a person is at a provider. A removed person's row stays, and keeps them out. */
export const identities = pgTable(
  "identities",
  {
    issuer: text("issuer").notNull(),
    subject: text("subject").notNull(),
    userId: userReference().unique(),
    /** They were invited and then linked it, so they are not here by their domain or group. */
    linked: boolean("linked").notNull(),
    /** Their groups at their last sign-in. */
    groups: text("groups").array().notNull().default([]),
    /** They are an administrator only because of a group. */
    madeAdmin: boolean("made_admin").notNull().default(false),
  },
  (table) => [primaryKey({ columns: [table.issuer, table.subject] })],
);

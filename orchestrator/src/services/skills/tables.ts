import { boolean, integer, jsonb, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { moment } from "../../base/db/columns.ts";

export const skills = pgTable("skills", {
  name: text("name").primaryKey(),
  description: text("description").notNull(),
  instructions: text("instructions").notNull(),
  /** Null is every project. */
  projectIds: jsonb("project_ids").$type<string[]>(),
  updatedAt: moment("updated_at").notNull().defaultNow(),
});
export type SkillRow = typeof skills.$inferSelect;

const skill = () =>
  text("skill")
    .notNull()
    .references(() => skills.name, { onDelete: "cascade" });

export const skillFiles = pgTable(
  "skill_files",
  {
    skill: skill(),
    path: text("path").notNull(),
    size: integer("size").notNull(),
    executable: boolean("executable").notNull(),
    base64: text("base64").notNull(),
  },
  (table) => [primaryKey({ columns: [table.skill, table.path] })],
);

export const skillSecrets = pgTable(
  "skill_secrets",
  {
    skill: skill(),
    name: text("name").notNull(),
    /** Sealed by the vault. */
    value: text("value").notNull(),
  },
  (table) => [primaryKey({ columns: [table.skill, table.name] })],
);

import type { ProjectSettings } from "@deskhand/protocol";
import { sql } from "drizzle-orm";
import { boolean, jsonb, pgTable, text, uniqueIndex } from "drizzle-orm/pg-core";
import { createdAt, moment } from "../../base/db/columns.ts";

export const projects = pgTable(
  "projects",
  {
    id: text("id").primaryKey(),
    name: text("name").notNull(),
    /** Only what was chosen. Read it through `settingsOf`. */
    settings: jsonb("settings").$type<Partial<ProjectSettings>>().notNull().default({}),
    /** The startup script from the project's YAML, used while the branch has none. */
    yamlStartup: text("yaml_startup"),
    /** Likewise the setup script. */
    yamlSetup: text("yaml_setup"),
    /** The titles of the tasks that its YAML has added, so that none is added again. */
    yamlTasks: jsonb("yaml_tasks").$type<string[]>().notNull().default([]),
    createdAt: createdAt(),
  },
  // Everyone's Quick tasks has the same name, which the first person's keeps from other projects.
  (table) => [uniqueIndex().on(table.name).where(sql`${table.id} not like 'quick-tasks-%'`)],
);
export type ProjectRow = typeof projects.$inferSelect;

/** The column by which a row belongs to a project, and goes with it. */
export const projectReference = () =>
  text("project_id")
    .notNull()
    .references(() => projects.id, { onDelete: "cascade" });

export const repositories = pgTable(
  "repositories",
  {
    id: text("id").primaryKey(),
    projectId: projectReference(),
    name: text("name").notNull(),
    url: text("url").notNull(),
    baseBranch: text("base_branch").notNull(),
    primary: boolean("is_primary").notNull(),
    credentialKind: text("credential_kind").$type<"none" | "token" | "ssh">().notNull().default("none"),
    /** A `Credential` as JSON, sealed by the vault. */
    credential: text("credential"),
    /** An administrator has vouched for its address, so it may be private, and use the server's credentials. */
    trusted: boolean("trusted").notNull().default(true),
    problem: text("problem"),
    /** Once removed from its project, it is kept only for the plans and diffs of the tasks that pin it. */
    removedAt: moment("removed_at"),
    createdAt: createdAt(),
  },
  (table) => [uniqueIndex().on(table.projectId, table.name).where(sql`${table.removedAt} is null`)],
);
export type RepositoryRow = typeof repositories.$inferSelect;

/** The column by which a row belongs to a repository, and goes with it. */
export const repositoryReference = () =>
  text("repository_id")
    .notNull()
    .references(() => repositories.id, { onDelete: "cascade" });

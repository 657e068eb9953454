import type { EnvironmentSource } from "@deskhand/protocol";
import { bigint, jsonb, pgTable, text } from "drizzle-orm/pg-core";
import { moment } from "../../base/db/columns.ts";
import { projects } from "../../work/projects/tables.ts";

/** What an environment is made from, each part as a digest. */
export type Inputs = Record<"place" | "script" | "dependencies" | "settings" | "image", string>;

/** A file in the data folder. */
export interface Archive {
  id: string;
  bytes: number;
  checksum: number;
}

/** The last good build. Times are in milliseconds. */
export interface Built extends Archive {
  at: number;
  source: EnvironmentSource;
  inputs: Inputs;
  /** The one before it, which a starting sandbox may still ask for. */
  replaces: string | null;
}

export interface Failure {
  at: number;
  reason: string;
  /** A digest of the inputs, and of what the builder could reach. */
  key: string;
  /** How many builds in a row have failed with that key. */
  count: number;
}

export const environments = pgTable("environments", {
  projectId: text("project_id")
    .primaryKey()
    .references(() => projects.id, { onDelete: "cascade" }),
  built: jsonb("built").$type<Built>(),
  failure: jsonb("failure").$type<Failure>(),
  /** A build is under way or waits, and who wants it. It outlasts a killed server. */
  wantedBy: text("wanted_by").$type<"person" | "deskhand">(),
  /** When a task or a person last had a use for it. While this is null, nothing is built unasked. */
  usedAt: moment("used_at"),
  /** The digest of the script as last seen, since to change the script is a use. */
  script: text("script"),
});
export type EnvironmentRow = typeof environments.$inferSelect;

/** The end of the latest build's log. */
export const environmentLogs = pgTable("environment_logs", {
  projectId: text("project_id")
    .primaryKey()
    .references(() => environments.projectId, { onDelete: "cascade" }),
  build: text("build").notNull(),
  text: text("text").notNull(),
  end: bigint("end", { mode: "number" }).notNull(),
});

import { index, integer, jsonb, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { createdAt, moment } from "../../base/db/columns.ts";
import type { TopicKey } from "../../services/forges/clients/activity.ts";
import { repositoryReference } from "../../work/projects/tables.ts";
import { automationRuns, automations } from "../automations/tables.ts";

const automationReference = () =>
  text("automation_id")
    .notNull()
    .references(() => automations.id, { onDelete: "cascade" });

/** An issue or a pull request as it was last seen. */
export interface Seen {
  updatedAt: number;
  /** Of its title and text. */
  digest: string;
  /** It was read so long after `updatedAt` that nothing more can happen under that time. */
  settled: boolean;
}

/** How far an automation has read one repository. */
export const forgeWatches = pgTable(
  "forge_watches",
  {
    automationId: automationReference(),
    repositoryId: repositoryReference(),
    /** By the forge's clock. Whatever was updated well before this has been judged. */
    cursor: moment("cursor").notNull(),
    /** By kind and number. */
    seen: jsonb("seen").$type<Record<string, Seen>>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.automationId, table.repositoryId] })],
);

/** A label or a mention that has been judged, and so never is again. */
export const forgeEvents = pgTable(
  "forge_events",
  {
    automationId: automationReference(),
    repositoryId: repositoryReference(),
    kind: text("kind").$type<TopicKey["kind"]>().notNull(),
    number: integer("number").notNull(),
    /** Unique within its issue or pull request. For a comment, that comment's id. */
    key: text("key").notNull(),
    /** Null for one that was ignored, which gets no answer either. */
    runId: text("run_id")
      .unique()
      .references(() => automationRuns.id, { onDelete: "cascade" }),
    /** The id of Deskhand's comment, and a digest of what that says. */
    answerId: text("answer_id"),
    answered: text("answered"),
    /** Why the answer could not be written, and when that is next tried. */
    problem: text("problem"),
    retryAt: moment("retry_at"),
    createdAt: createdAt(),
  },
  (table) => [
    primaryKey({
      name: "forge_events_pk",
      columns: [table.automationId, table.repositoryId, table.kind, table.number, table.key],
    }),
    index().on(table.createdAt),
  ],
);
export type EventRow = typeof forgeEvents.$inferSelect;

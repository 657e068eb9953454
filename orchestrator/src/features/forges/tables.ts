import type { Check, PullRequest } from "@deskhand/protocol";
import { boolean, index, integer, jsonb, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { moment } from "../../base/db/columns.ts";
import type { KeptReply } from "../../services/forges/clients/transport.ts";
import { repositoryReference } from "../../work/projects/tables.ts";
import { taskReference } from "../../work/tasks/tables.ts";

/** Written, as `opening`, before the forge is asked, so that a crash leaves something to finish. */
export const pullRequests = pgTable(
  "pull_requests",
  {
    taskId: taskReference(),
    repositoryId: repositoryReference(),
    state: text("state").$type<PullRequest["state"]>().notNull(),
    title: text("title").notNull(),
    description: text("description").notNull(),
    /** The id of the person whose own token opens it. Null for the forge's shared one. */
    openedAs: text("opened_as"),
    /** While `opening`, that of an earlier pull request that is over, if there was one. */
    number: integer("number"),
    url: text("url"),
    head: text("head"),
    /** The task's base branch when the forge was last told of it. */
    base: text("base"),
    /** Where the branch left the base branch, which can no longer be worked out once it is merged. */
    fork: text("fork"),
    checks: jsonb("checks").$type<Check[]>().notNull().default([]),
    review: text("review").$type<PullRequest["review"]>().notNull().default("none"),
    conflict: boolean("conflict").notNull().default(false),
    /** The keys of the feedback that has gone to the agent, or that never will. */
    handled: text("handled").array().notNull().default([]),
    rounds: integer("rounds").notNull().default(0),
    held: text("held"),
    problem: text("problem"),
    stuck: boolean("stuck").notNull().default(false),
    /** Looks that have failed in a row. */
    failures: integer("failures").notNull().default(0),
    /** The forge's last answers by address, for conditional requests. */
    replies: jsonb("replies").$type<Record<string, KeptReply>>().notNull().default({}),
    /** Null once there is nothing more to follow. */
    lookAt: moment("look_at"),
  },
  (table) => [primaryKey({ columns: [table.taskId, table.repositoryId] }), index().on(table.lookAt)],
);

export type PullRow = typeof pullRequests.$inferSelect;
export type PullKey = Pick<PullRow, "taskId" | "repositoryId">;

/** The issue that a task started from. */
export const taskIssues = pgTable("task_issues", {
  taskId: taskReference().primaryKey(),
  forge: text("forge").notNull(),
  path: text("path").notNull(),
  number: integer("number").notNull(),
  url: text("url").notNull(),
});

export type IssueRow = typeof taskIssues.$inferSelect;

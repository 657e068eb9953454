import type { AgentChoice, Checklist, Stage } from "@deskhand/protocol";
import { sql } from "drizzle-orm";
import { bigserial, boolean, index, integer, jsonb, pgTable, primaryKey, text, unique } from "drizzle-orm/pg-core";
import { createdAt, moment } from "../../base/db/columns.ts";
import { projectReference, repositoryReference } from "../projects/tables.ts";

export const tasks = pgTable(
  "tasks",
  {
    id: text("id").primaryKey(),
    /** The order of creation across projects, for paging. */
    serial: bigserial("serial", { mode: "number" }).notNull().unique(),
    projectId: projectReference(),
    number: integer("number").notNull(),
    title: text("title").notNull(),
    /** The title that search knows it by. Null while search has yet to read any of its thread. */
    indexedTitle: text("indexed_title"),
    stage: text("stage").$type<Stage>().notNull().default("backlog"),
    /** The stage that it enters as soon as the project's limits and the tasks it waits for allow. */
    nextStage: text("next_stage").$type<Stage>(),
    nextSince: moment("next_since"),
    waiting: text("waiting"),
    /** The numbers of the tasks that it waited for, and that were deleted unmerged. It waits until a person says not to. */
    waitsForDeleted: integer("waits_for_deleted").array().notNull().default([]),
    /** Where a cancelled task resumes. */
    cancelledFrom: text("cancelled_from").$type<Stage>(),
    skipPlan: boolean("skip_plan").notNull(),
    trial: boolean("trial").notNull().default(false),
    branch: text("branch"),
    planFolder: text("plan_folder"),
    approvedCommit: text("approved_commit"),
    /** The id of the person who approved the plan. */
    approvedBy: text("approved_by"),
    checklist: jsonb("checklist").$type<Checklist>(),
    /** `tasks.md` as the sandbox last saw it, which during a turn is ahead of the branch. */
    checklistText: text("checklist_text"),
    choice: jsonb("choice").$type<AgentChoice>().notNull().default({}),
    /** What the choice came to at the last start. */
    agent: text("agent"),
    model: jsonb("model").$type<{ provider: string; name: string; scripted: boolean }>(),
    /** Shared by the approaches to one piece of work, until one is kept. */
    comparisonId: text("comparison_id"),
    /** What sets it apart from those. */
    approach: text("approach"),
    /** The task whose checkpoint and thread it began with, which may be gone. */
    forkOf: text("fork_of"),
    /** Set for a reviewer: the task that it gives a second opinion on, which pays for it. That may just have gone. */
    reviewOf: text("review_of"),
    /** Names the request that made it, so that a repeat makes no other. */
    creationKey: text("creation_key"),
    /** A person's id. Null when Deskhand made it of its own accord. */
    createdBy: text("created_by"),
    latestAction: text("latest_action"),
    lastSeq: integer("last_seq").notNull().default(0),
    createdAt: createdAt(),
    updatedAt: moment("updated_at").notNull().defaultNow(),
  },
  (table) => [
    unique().on(table.projectId, table.number),
    index().on(table.projectId, table.serial),
    // With `trial`, a board's counts come from the index alone.
    index().on(table.projectId, table.stage, table.serial, table.trial),
    index("tasks_backlog_index").on(table.projectId, table.branch).where(sql`${table.stage} = 'backlog'`),
    index().on(table.branch),
    index().on(table.nextStage),
    index().on(table.stage, table.serial),
    index().on(table.comparisonId),
    index().on(table.reviewOf).where(sql`${table.reviewOf} is not null`),
    index("tasks_unindexed_index").on(table.id).where(sql`${table.indexedTitle} is distinct from ${table.title}`),
    index().on(table.creationKey).where(sql`${table.creationKey} is not null`),
  ],
);
export type TaskRow = typeof tasks.$inferSelect;

/** The column by which a row belongs to a task, and goes with it. */
export const taskReference = (name = "task_id") =>
  text(name)
    .notNull()
    .references(() => tasks.id, { onDelete: "cascade" });

export const dependencies = pgTable(
  "dependencies",
  { taskId: taskReference(), waitsFor: taskReference("waits_for") },
  (table) => [primaryKey({ columns: [table.taskId, table.waitsFor] }), index().on(table.waitsFor)],
);

/** Those who have steered a task, beside the one who made it. Read them through `steeredBy`. */
export const steerers = pgTable(
  "steerers",
  { taskId: taskReference(), personId: text("person_id").notNull() },
  (table) => [primaryKey({ columns: [table.taskId, table.personId] })],
);

/** The repositories that a task works in, as they were when it started. Read them through `repositoriesOfTask`. */
export const taskRepositories = pgTable(
  "task_repositories",
  {
    taskId: taskReference(),
    repositoryId: repositoryReference(),
    baseBranch: text("base_branch").notNull(),
    /** The agent starts in it, and it holds the plan. */
    primary: boolean("is_primary").notNull(),
    /** The head that the working branch had before the task first pushed to it. Null when the branch is its own. */
    continuedFrom: text("continued_from"),
  },
  (table) => [
    primaryKey({ columns: [table.taskId, table.repositoryId] }),
    index().on(table.repositoryId, table.baseBranch),
  ],
);

/** A task's repository whose base changed under it, because the task below was merged, deleted or rebased. */
export const restacks = pgTable(
  "restacks",
  {
    taskId: taskReference(),
    repositoryId: repositoryReference(),
    /** The branches of the merged tasks that it stood on. Their commits are not its own, even after a squash. */
    formerBases: text("former_bases").array().notNull().default([]),
    /** It has yet to be rebased. */
    due: boolean("due").notNull(),
    /** Its head before the rebase, until its diff is read again. */
    staleHead: text("stale_head"),
  },
  (table) => [
    primaryKey({ columns: [table.taskId, table.repositoryId] }),
    index().on(table.repositoryId),
    index("restacks_due_index").on(table.taskId).where(sql`${table.due}`),
  ],
);

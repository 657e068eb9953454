import { boolean, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { repositoryReference } from "../../work/projects/tables.ts";
import { taskReference } from "../../work/tasks/tables.ts";

/** The new side of the diff that the last batch of line comments was about. */
export const codeReviews = pgTable(
  "code_reviews",
  { taskId: taskReference(), repositoryId: repositoryReference(), commit: text("commit").notNull() },
  (table) => [primaryKey({ columns: [table.taskId, table.repositoryId] })],
);

/** The working branch as the last whole diff showed it. */
export const shownHeads = pgTable(
  "shown_heads",
  {
    taskId: taskReference(),
    repositoryId: repositoryReference(),
    head: text("head"),
    /** The newest commit in it that someone else had pushed. */
    theirs: text("theirs"),
  },
  (table) => [primaryKey({ columns: [table.taskId, table.repositoryId] })],
);

/** Written before the push, so only the base branch can say whether it landed. */
export const merges = pgTable(
  "merges",
  {
    taskId: taskReference(),
    repositoryId: repositoryReference(),
    /** The working branch's commit that was taken. */
    head: text("head").notNull(),
    /** Where it left the base branch, which can no longer be worked out once it is merged. */
    fork: text("fork"),
    /** What the base branch is moved to. */
    commit: text("commit").notNull(),
  },
  (table) => [primaryKey({ columns: [table.taskId, table.repositoryId] })],
);

/** A task that was handed a conflict, or ended a turn with one. The row goes once nothing conflicts. */
export const unresolved = pgTable("unresolved", {
  taskId: taskReference().primaryKey(),
  /** The agent was asked to resolve a conflict with the base branch. */
  handedBack: boolean("handed_back").notNull().default(false),
  /** What still conflicts, as a sentence. Null until the turn has ended. */
  text: text("text"),
});

import type { Push } from "@deskhand/protocol";
import { boolean, index, integer, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { moment } from "../../../base/db/columns.ts";
import { repositoryReference } from "../../../work/projects/tables.ts";
import { taskReference } from "../../../work/tasks/tables.ts";

/** What a task has pushed to one branch of one repository. The mirror's refs are derived from these rows. */
export const branches = pgTable(
  "branches",
  {
    taskId: taskReference(),
    repositoryId: repositoryReference(),
    name: text("name").notNull(),
    /** The base branch's head when the task first cloned. */
    start: text("start"),
    /** The last commit accepted from the task. */
    commit: text("commit"),
    /** The last commits offered upstream. A head there that is none of these is someone else's. */
    sent: text("sent").array().notNull().default([]),
    /** The newest commit by someone else that what was sent contains. */
    theirs: text("theirs"),
    /** The commits that others have added to the branch; to a continued one, since the task first pushed to it. */
    others: text("others").array().notNull().default([]),
    /** The heads that Deskhand has rebased or merged into since the task last pushed. Its checkout may be at one. */
    replaced: text("replaced").array().notNull().default([]),
    /** Null once upstream has the commit. */
    state: text("state").$type<Push["state"]>(),
    reason: text("reason"),
    /** It was given up only because upstream was not answering. */
    unreachable: boolean("unreachable").notNull().default(false),
    tries: integer("tries").notNull().default(0),
    retryAt: moment("retry_at"),
    /** How many refusals the agent has been told of since a push last went through. */
    told: integer("told").notNull().default(0),
  },
  (table) => [
    primaryKey({ columns: [table.taskId, table.repositoryId, table.name] }),
    index().on(table.repositoryId, table.state),
  ],
);
export type BranchRow = typeof branches.$inferSelect;

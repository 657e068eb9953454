import { pgTable, text } from "drizzle-orm/pg-core";
import { users } from "../../work/people/tables.ts";
import { taskReference } from "../../work/tasks/tables.ts";

/** A task with no row is its creator's, and has no reviewer. */
export const assignments = pgTable("assignments", {
  taskId: taskReference().primaryKey(),
  assigneeId: text("assignee_id").references(() => users.id),
  reviewerId: text("reviewer_id").references(() => users.id),
});

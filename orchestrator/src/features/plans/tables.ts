import { pgTable, text } from "drizzle-orm/pg-core";
import { taskReference } from "../../work/tasks/tables.ts";

/** The commit that the last batch of comments on a plan was about. */
export const planReviews = pgTable("plan_reviews", {
  taskId: taskReference().primaryKey(),
  commit: text("commit").notNull(),
});

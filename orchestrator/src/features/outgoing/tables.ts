import { pgTable, text } from "drizzle-orm/pg-core";
import { taskReference } from "../../work/tasks/tables.ts";

/** The last need of each task that was put in the outbox. It stays when the need goes, as one does during a restart. */
export const announcedNeeds = pgTable("announced_needs", {
  taskId: taskReference().primaryKey(),
  mark: text("mark").notNull(),
});

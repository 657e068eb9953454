import { jsonb, pgTable, primaryKey } from "drizzle-orm/pg-core";
import { createdAt } from "../../base/db/columns.ts";
import { userReference } from "../../work/people/tables.ts";
import { taskReference } from "../../work/tasks/tables.ts";

/** What a merge would take from one repository, and where to. */
export interface Offered {
  repository: string;
  commit: string;
  baseBranch: string;
}

/** Each person's latest approval of a task's changes. */
export const approvals = pgTable(
  "approvals",
  {
    taskId: taskReference(),
    userId: userReference(),
    work: jsonb("work").$type<Offered[]>().notNull(),
    createdAt: createdAt(),
  },
  (table) => [primaryKey({ columns: [table.taskId, table.userId] })],
);

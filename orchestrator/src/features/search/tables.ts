import { sql } from "drizzle-orm";
import { bigint, boolean, customType, index, integer, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { taskReference } from "../../work/tasks/tables.ts";

const tsvector = customType<{ data: string }>({ dataType: () => "tsvector" });

/** The terms of each task's title and thread. One value holds at most 1 MB, so a very long thread has several parts. */
export const searchTerms = pgTable(
  "search_terms",
  {
    taskId: taskReference(),
    /** From 0, which has the title's terms. */
    part: integer("part").notNull(),
    /** The task has more than one part. */
    split: boolean("split").notNull().default(false),
    /** The task's own, so that a search filters and orders without a join. */
    projectId: text("project_id").notNull(),
    serial: bigint("serial", { mode: "number" }).notNull(),
    terms: tsvector("terms").notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.taskId, table.part] }),
    index().on(table.serial),
    // Every search would read through the pending list that `fastupdate` keeps.
    index().using("gin", table.terms).with({ fastupdate: "off" }),
    index("search_terms_split_index").using("gin", table.terms).with({ fastupdate: "off" }).where(sql`${table.split}`),
  ],
);

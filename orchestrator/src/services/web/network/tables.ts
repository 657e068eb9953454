import { bigint, boolean, integer, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { moment } from "../../../base/db/columns.ts";
import { taskReference } from "../../../work/tasks/tables.ts";

const count = (name: string) => bigint(name, { mode: "number" }).notNull().default(0);

/** Each host that a task has asked for or that a person has decided on. A project's approvals are in its settings. */
export const webHosts = pgTable(
  "web_hosts",
  {
    taskId: taskReference(),
    /** As an entry of a list of hosts. Only a person's decision can be a wildcard. */
    host: text("host").notNull(),
    /** The port that was last asked for. */
    port: integer("port"),
    decision: text("decision").$type<"task" | "deny">(),
    /** While it waits for a decision: the place of its card in the thread. */
    card: integer("card"),
    /** A program still waits for it. */
    held: boolean("held").notNull().default(false),
    /** The turn that was open when it was last held. */
    turnId: text("turn_id"),
    connections: count("connections"),
    sentBytes: count("sent_bytes"),
    receivedBytes: count("received_bytes"),
    refusals: count("refusals"),
    lastRefusal: text("last_refusal"),
    lastAt: moment("last_at").notNull().defaultNow(),
  },
  (table) => [primaryKey({ columns: [table.taskId, table.host] })],
);
export type WebHostRow = typeof webHosts.$inferSelect;

import type { RecordingLoss } from "@deskhand/protocol";
import { bigint, boolean, integer, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { moment } from "../../base/db/columns.ts";
import { taskReference } from "../../work/tasks/tables.ts";

/** Each is the index of one stored video, which may already hold more frames than it names. */
export const segments = pgTable(
  "recording_segments",
  {
    taskId: taskReference(),
    startedAt: moment("started_at").notNull(),
    /** The same instant by the sandbox's clock, by which a segment that has grown is known again. */
    sandboxStart: bigint("sandbox_start", { mode: "number" }).notNull(),
    durationMs: integer("duration_ms").notNull(),
    bytes: integer("bytes").notNull(),
    width: integer("width").notNull(),
    height: integer("height").notNull(),
    decoder: text("decoder").notNull(),
    offsetsMs: integer("offsets_ms").array().notNull(),
    sizes: integer("sizes").array().notNull(),
    pausedAfter: boolean("paused_after").notNull(),
  },
  (table) => [primaryKey({ columns: [table.taskId, table.startedAt] })],
);
export type SegmentRow = typeof segments.$inferSelect;

/** No segment that began before this is kept, or taken again. */
export const removals = pgTable("recording_removals", {
  taskId: taskReference().primaryKey(),
  before: moment("before").notNull(),
  why: text("why").$type<RecordingLoss>().notNull(),
});

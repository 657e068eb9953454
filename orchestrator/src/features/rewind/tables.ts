import type { Actor, Stage } from "@deskhand/protocol";
import { bigserial, index, integer, jsonb, pgTable, text } from "drizzle-orm/pg-core";
import { createdAt } from "../../base/db/columns.ts";
import { taskReference } from "../../work/tasks/tables.ts";
import type { Stretch } from "../../work/turns/abandon.ts";

/** What a rewind changed, beside the checkpoint. An undo reads this. */
export interface Departure {
  stage: Stage;
  approvedCommit: string | null;
  /** The head of `helix-specs`, as it found it and as it left it. */
  specs: string | null;
  specsAfter: string | null;
  lastSeq: number;
  lastTurn: number;
  abandoned: Stretch;
  revived: Stretch;
}

/** An undo is a rewind too: to the checkpoint that another one kept of its present. */
export const rewinds = pgTable(
  "rewinds",
  {
    id: text("id").primaryKey(),
    serial: bigserial("serial", { mode: "number" }).notNull(),
    taskId: taskReference(),
    /** The turn that it goes back to before. Null for an undo. */
    before: integer("before"),
    undoes: text("undoes"),
    /** The name of the kept checkpoint that it goes to. */
    checkpoint: text("checkpoint").notNull(),
    /** `final` is done with nothing to undo: it was undone itself, or is an undo that took away no work. */
    state: text("state").$type<"wanted" | "refused" | "undoable" | "final">().notNull().default("wanted"),
    problem: text("problem"),
    actor: jsonb("actor").$type<Actor>().notNull(),
    /** The thread's last entry when it was asked for. A person's later messages are meant for afterwards. */
    askedSeq: integer("asked_seq").notNull(),
    /** The sandbox's attempt when it took effect. A later one restores the volume as it starts. */
    attempt: integer("attempt"),
    /** Where it left each working branch that it moved, by the repository's name. */
    heads: jsonb("heads").$type<Record<string, string>>().notNull().default({}),
    departure: jsonb("departure").$type<Departure>(),
    createdAt: createdAt(),
  },
  (table) => [index().on(table.taskId, table.serial)],
);
export type RewindRow = typeof rewinds.$inferSelect;

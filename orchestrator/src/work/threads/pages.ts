import type { Entry } from "@deskhand/protocol";
import { and, asc, desc, eq, getTableColumns, gt, lt } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { toEntry } from "./entries.ts";
import { tailsOf, whole } from "./pieces.ts";
import { entries } from "./tables.ts";

interface Range {
  before?: number;
  after?: number;
  limit: number;
  /** Leaves out what a rewind has abandoned. */
  standing?: boolean;
}

/** `more` is about the direction of reading: newer entries with `after`, and otherwise older ones. */
export async function pageOf(db: Db, taskId: string, range: Range): Promise<{ entries: Entry[]; more: boolean }> {
  const { before, after, limit, standing } = range;
  const forwards = after !== undefined;
  const rows = await db
    .select({ ...getTableColumns(entries), ...whole })
    .from(entries)
    .leftJoin(...tailsOf(taskId))
    .where(
      and(
        eq(entries.taskId, taskId),
        forwards ? gt(entries.seq, after) : undefined,
        before === undefined ? undefined : lt(entries.seq, before),
        standing ? eq(entries.abandoned, false) : undefined,
      ),
    )
    .orderBy(forwards ? asc(entries.seq) : desc(entries.seq))
    .limit(limit + 1);
  const page = rows.slice(0, limit).map(toEntry);
  return { entries: forwards ? page : page.reverse(), more: rows.length > limit };
}

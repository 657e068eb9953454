import { type Opinion, opinionBounds, type ReviewedRange } from "@deskhand/protocol";
import { and, desc, eq, inArray, isNull, type SQL } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import type { Hint } from "../../base/events/bus.ts";
import { committedWork, type Work } from "../../services/git/committed.ts";
import type { Git } from "../../services/git/context/git.ts";
import type { TaskRow } from "../../work/tasks/tables.ts";
import { opinionComments, opinions } from "./tables.ts";

export interface Sources {
  db: Db;
  git: Git;
}

export const changed = (taskId: string): Hint => ({ type: "changed", topic: "opinions", id: taskId });

export const isOpen = (which?: SQL): SQL | undefined => and(which, isNull(opinions.endedAt));

/** A stored opinion may also list repositories in which the task had changed nothing. */
export function isOf(reviewed: ReviewedRange[], work: Work[]): boolean {
  const heads = new Map(work.map(({ repository, head }) => [repository.name, head]));
  const standing = reviewed.filter(({ repository, commit }) => heads.get(repository) === commit);
  return standing.length === work.length && reviewed.every((one) => standing.includes(one) || one.from === one.commit);
}

export async function listOpinions(sources: Sources, task: TaskRow): Promise<Opinion[]> {
  const { db } = sources;
  const rows = await db
    .select()
    .from(opinions)
    .where(eq(opinions.taskId, task.id))
    .orderBy(desc(opinions.createdAt))
    .limit(opinionBounds.listed);
  if (rows.length === 0) return [];
  // Read second, so that an opinion is never seen to have ended with fewer comments than it has.
  const ids = rows.map(({ id }) => id);
  const comments = await db
    .select()
    .from(opinionComments)
    .where(inArray(opinionComments.opinionId, ids))
    .orderBy(opinionComments.number);
  const work = await committedWork(sources, task);
  return rows.map(({ taskId: _task, startedAt: _started, createdAt, endedAt, ...row }) => ({
    ...row,
    stale: !isOf(row.reviewed, work),
    comments: comments.flatMap(({ taskId: _, opinionId, ...comment }) => (opinionId === row.id ? [comment] : [])),
    createdAt: createdAt.toISOString(),
    endedAt: endedAt?.toISOString() ?? null,
  }));
}

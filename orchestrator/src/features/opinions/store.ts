import { isDeepStrictEqual } from "node:util";
import { type Opinion, opinionBounds, type ReviewedRange } from "@deskhand/protocol";
import { and, desc, eq, inArray, isNull, type SQL } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import type { Hint } from "../../base/events/bus.ts";
import { type Git, workRef } from "../../services/git/context/git.ts";
import { pinnedRepositories, type TaskRepository } from "../../work/tasks/repositories.ts";
import type { TaskRow } from "../../work/tasks/tables.ts";
import { opinionComments, opinions } from "./tables.ts";

export interface Sources {
  db: Db;
  git: Git;
}

export interface Head {
  repository: TaskRepository;
  commit: string;
}

export const changed = (taskId: string): Hint => ({ type: "changed", topic: "opinions", id: taskId });

export const isOpen = (which?: SQL): SQL | undefined => and(which, isNull(opinions.endedAt));

/** What a merge would take, in each repository that the task has pushed to. */
export async function headsOf({ db, git }: Sources, { id, branch }: TaskRow): Promise<Head[]> {
  const heads: Head[] = [];
  for (const repository of await pinnedRepositories(db, id)) {
    const commit = branch && (await git.resolve(repository, workRef(branch)));
    if (commit) heads.push({ repository, commit });
  }
  return heads;
}

export const isOf = (reviewed: ReviewedRange[], heads: Head[]): boolean =>
  isDeepStrictEqual(
    reviewed.map(({ commit }) => commit),
    heads.map(({ commit }) => commit),
  );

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
  const heads = await headsOf(sources, task);
  return rows.map(({ taskId: _task, startedAt: _started, createdAt, endedAt, ...row }) => ({
    ...row,
    stale: !isOf(row.reviewed, heads),
    comments: comments.flatMap(({ taskId: _, opinionId, ...comment }) => (opinionId === row.id ? [comment] : [])),
    createdAt: createdAt.toISOString(),
    endedAt: endedAt?.toISOString() ?? null,
  }));
}

import { type CommentPlace, type Discussion, MAX_POSTED_COMMENTS, type Person } from "@deskhand/protocol";
import { and, eq, inArray, isNotNull, max, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { storable, storableStrings } from "../../base/db/text.ts";
import { conflict, notFound } from "../../base/errors.ts";
import type { Roster } from "../../work/people/roster.ts";
import { type CommentRow, comments, discussions } from "./tables.ts";

export const theComment = (taskId: string, number: number) =>
  and(eq(comments.taskId, taskId), eq(comments.number, number));

export const theDiscussion = (taskId: string, number: number) =>
  and(eq(discussions.taskId, taskId), eq(discussions.number, number));

/** In one statement, so that each revision belongs to the texts beside it. Leaves out what has been deleted. */
export async function listDiscussions(db: Db, roster: Roster, taskId: string, only?: number[]): Promise<Discussion[]> {
  const rows = await db
    .select()
    .from(comments)
    .innerJoin(discussions, and(eq(discussions.taskId, comments.taskId), eq(discussions.number, comments.discussion)))
    .where(and(eq(comments.taskId, taskId), only && inArray(comments.discussion, only)))
    .orderBy(comments.number);
  const named = (id: string): Person => roster.person(id) ?? { id, name: id };
  const ifAny = (id: string | null) => (id === null ? null : named(id));
  const found = new Map<number, Discussion>();
  for (const row of rows) {
    const { number, authorId, text, edited, sentBy, createdAt } = row.comments;
    const { number: first, revision, place, resolvedBy } = row.discussions;
    const author = named(authorId);
    if (number === first)
      found.set(first, { number, revision, place, beganBy: author, resolvedBy: ifAny(resolvedBy), comments: [] });
    if (text === null) continue;
    const comment = { number, author, text, edited, sentBy: ifAny(sentBy), createdAt: createdAt.toISOString() };
    found.get(first)?.comments.push(comment);
  }
  return [...found.values()].filter((discussion) => discussion.comments.length > 0);
}

/** `asked` is part of an address. `alsoDeleted` finds a discussion by its first comment even after that has gone. */
export async function findComment(db: Db, taskId: string, asked: string, alsoDeleted = false): Promise<CommentRow> {
  const number = /^[1-9]\d{0,8}$/.test(asked) ? Number(asked) : 0;
  const [row] = await db
    .select()
    .from(comments)
    .where(and(theComment(taskId, number), alsoDeleted ? undefined : isNotNull(comments.text)));
  if (!row) throw notFound("comment", asked);
  return row;
}

type Added = Pick<CommentRow, "taskId" | "authorId"> & { text: string; key?: string; discussion?: number };

/** With no `discussion`, it takes its own number as one. A repeat of a key returns what that added. */
export async function addComment(tx: Db, added: Added): Promise<{ comment: CommentRow; isNew: boolean }> {
  const { taskId, authorId } = added;
  const key = added.key && storable(added.key);
  const ours = eq(comments.taskId, taskId);
  if (key !== undefined) {
    const [comment] = await tx
      .select()
      .from(comments)
      .where(and(ours, eq(comments.authorId, authorId), eq(comments.key, key)));
    if (comment) return { comment, isNew: false };
  }
  const [last] = await tx
    .select({ number: max(comments.number) })
    .from(comments)
    .where(ours);
  const number = (last?.number ?? 0) + 1;
  if (number > MAX_POSTED_COMMENTS) {
    throw conflict("too_many_comments", "A task takes at most 1,000 posted comments. A member can still send theirs.");
  }
  const [comment] = await tx
    .insert(comments)
    .values({ ...added, key, text: storable(added.text), number, discussion: added.discussion ?? number })
    .returning();
  if (!comment) throw new Error("The comment was not stored");
  return { comment, isNew: true };
}

export async function beginDiscussion(tx: Db, { taskId, number }: CommentRow, place: CommentPlace): Promise<void> {
  await tx.insert(discussions).values({ taskId, number, place: JSON.parse(JSON.stringify(place), storableStrings) });
}

export async function revise(tx: Db, { taskId, discussion }: CommentRow): Promise<void> {
  await tx
    .update(discussions)
    .set({ revision: sql`${discussions.revision} + 1` })
    .where(theDiscussion(taskId, discussion));
}

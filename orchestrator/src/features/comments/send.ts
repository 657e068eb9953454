import { createHash } from "node:crypto";
import type { Actor, Discussion, Person, Sending } from "@deskhand/protocol";
import { and, eq, inArray, isNull } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { conflict, notFound, UserError } from "../../base/errors.ts";
import type { Roster } from "../../work/people/roster.ts";
import type { ChangeReviews } from "../changes/changes.ts";
import type { Plans } from "../plans/plans.ts";
import { listDiscussions } from "./store.ts";
import { comments } from "./tables.ts";

export interface SendNeeds {
  db: Db;
  roster: Roster;
  plans: Pick<Plans, "read" | "comment">;
  changes: Pick<ChangeReviews, "list" | "comment">;
}

/** Characters that draw nothing, or reorder the rest. A model reads them, and the person who sends cannot. */
const UNSEEN = /(?![\t\n])[\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}]/gu;
const visible = (text: string) => text.replace(UNSEEN, "");

const textOf = ({ comments }: Discussion): string =>
  comments
    .map(({ author, text }, index) => `${author.name} ${index === 0 ? "wrote" : "replied"}:\n${text}`)
    .join("\n\n");

/** The only way in which a posted comment reaches the agent. The caller keeps the discussions from changing meanwhile. */
export async function sendDiscussions(
  { db, roster, plans, changes }: SendNeeds,
  taskId: string,
  { discussions: read }: Sending,
  sender: Person,
  by: Actor,
): Promise<void> {
  const numbers = read.map(({ number }) => number);
  const found = await listDiscussions(db, roster, taskId, numbers);
  for (const { number, revision } of read) {
    const discussion = found.find((each) => each.number === number);
    if (!discussion) throw notFound("comment", String(number));
    if (discussion.revision !== revision) {
      throw conflict("comment_changed", `Comment ${number} or its replies have changed. Read it again, then send it.`);
    }
    if (discussion.resolvedBy) {
      throw conflict("comment_resolved", `Comment ${number} has been resolved. Reopen it, or leave it out.`);
    }
  }

  const unsent = found.filter(({ comments }) => comments.some(({ sentBy }) => !sentBy));
  const placed = unsent.map((each) => ({
    ...each.place,
    quote: visible(each.place.quote),
    text: visible(textOf(each)),
  }));
  const onPlan = placed.filter((each) => each.on === "plan");
  const onChanges = placed
    .filter((each) => each.on === "changes")
    .map((each) => ({ ...each, path: visible(each.path) }));
  if (onPlan.length > 0 && onChanges.length > 0) {
    throw new UserError("comments_mixed", "Send the comments on the plan and those on the changes separately.");
  }
  // With the key, a crash before the comments are marked does not lead to a second message.
  const versions = unsent.map(({ number, revision }) => `${number}@${revision}`);
  const key = createHash("sha256").update(`discussions ${versions}`).digest("hex");
  if (onChanges.length > 0) {
    const { repositories } = await changes.list(taskId, "base");
    const seen = Object.fromEntries(repositories.map(({ repository, to }) => [repository, to]));
    await changes.comment(taskId, { seen, comments: onChanges, key }, by);
  }
  if (onPlan.length > 0) {
    const { commit } = await plans.read(taskId);
    if (commit === null) throw conflict("no_plan", "This task has no plan yet. Send these comments once it has one.");
    await plans.comment(taskId, { commit, comments: onPlan, key }, by);
  }
  await db
    .update(comments)
    .set({ sentBy: sender.id })
    .where(and(eq(comments.taskId, taskId), inArray(comments.discussion, numbers), isNull(comments.sentBy)));
}

import { createHash } from "node:crypto";
import { type Actor, describeReviewer, type opinionApi, shortId } from "@deskhand/protocol";
import { and, eq, inArray } from "drizzle-orm";
import type * as z from "zod";
import type { Db } from "../../base/db/db.ts";
import { conflict, notFound } from "../../base/errors.ts";
import type { Bus } from "../../base/events/bus.ts";
import { createLocks } from "../../base/locks.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import { code, commentMessage, linePlace } from "../plans/comments.ts";
import { changed } from "./store.ts";
import { opinionComments, opinions } from "./tables.ts";

type Change = z.output<typeof opinionApi.change.body>;

export interface CommentNeeds {
  db: Db;
  bus: Bus;
  workflow: Pick<Workflow, "say">;
}

/** What a person does with a reviewer's comments. Sending is the only way in which one reaches the task's agent. */
export function createComments({ db, bus, workflow }: CommentNeeds) {
  const withLock = createLocks();
  const these = (taskId: string, numbers: number[]) =>
    and(eq(opinionComments.taskId, taskId), inArray(opinionComments.number, numbers));

  async function find(taskId: string, numbers: number[]) {
    const rows = await db
      .select()
      .from(opinionComments)
      .innerJoin(opinions, eq(opinions.id, opinionComments.opinionId))
      .where(these(taskId, numbers))
      .orderBy(opinionComments.number);
    const found = rows.map((row) => ({ ...row.opinion_comments, opinion: row.opinions }));
    const missing = numbers.find((wanted) => !found.some(({ number }) => number === wanted));
    if (missing !== undefined) throw notFound("comment", String(missing));
    return found;
  }

  async function save(taskId: string, numbers: number[], change: Partial<typeof opinionComments.$inferInsert>) {
    await db.update(opinionComments).set(change).where(these(taskId, numbers));
    bus.publish(changed(taskId));
  }

  return {
    change: (taskId: string, { comments, text, state }: Change): Promise<void> =>
      withLock(taskId, async () => {
        const sent = (await find(taskId, comments)).find((comment) => comment.state === "sent");
        if (sent) throw conflict("already_sent", `Comment ${sent.number} has been sent, so it cannot be changed.`);
        if (text ?? state) await save(taskId, comments, { state, ...(text && { text, edited: true }) });
      }),

    /** Safe to repeat: what has been sent is left out. */
    send: (taskId: string, numbers: number[], by: Actor): Promise<void> =>
      withLock(taskId, async () => {
        const unsent = (await find(taskId, numbers)).filter(({ state }) => state !== "sent");
        const dropped = unsent.find(({ state }) => state === "dropped");
        if (dropped) throw conflict("dropped", `Comment ${dropped.number} was dropped. Restore it, or leave it out.`);
        if (unsent.length === 0) return;
        const placed = unsent.map(({ opinion, ...comment }) => {
          const { commit = "" } = opinion.reviewed.find(({ repository }) => repository === comment.repository) ?? {};
          const source = `second opinion on ${shortId(commit)} by ${code(describeReviewer(opinion))}`;
          return { ...comment, place: `${linePlace(comment)} (${source}${comment.edited ? ", reworded" : ""})` };
        });
        const message = commentMessage("the changes", placed);
        // With the key, a crash before the comments are marked does not lead to a second message.
        const digest = createHash("sha256").update(`${unsent.map(({ number }) => number)} ${message.text}`);
        await workflow.say(taskId, { ...message, key: digest.digest("hex") }, by);
        await save(taskId, numbers, { state: "sent" });
      }),
  };
}

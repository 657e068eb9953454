import { can, type Discussion, type NewComment, type Sending } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import { storable } from "../../base/db/text.ts";
import { conflict, notFound } from "../../base/errors.ts";
import type { Bus } from "../../base/events/bus.ts";
import type { Transact, Unit } from "../../base/events/transact.ts";
import { createLocks } from "../../base/locks.ts";
import type { Caller } from "../../base/routes/handler.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import { forbidden, personOf } from "../../work/people/allowed.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { repositoriesOfTask } from "../../work/tasks/repositories.ts";
import { type SendNeeds, sendDiscussions } from "./send.ts";
import {
  addComment,
  beginDiscussion,
  findComment,
  listDiscussions,
  revise,
  theComment,
  theDiscussion,
} from "./store.ts";
import { type CommentRow, comments, discussions } from "./tables.ts";
import { tellOfComment } from "./tell.ts";

export type CommentNeeds = SendNeeds & { bus: Bus; transact: Transact; workflow: Pick<Workflow, "show"> };

/** What people say to each other about a plan or a diff. None of it is in the thread, so none is in a prompt. */
export function createComments(needs: CommentNeeds) {
  const { db, bus, transact, roster, workflow } = needs;
  const withLock = createLocks();

  /** One change of a task's comments at a time, so that none comes between the check and the sending. */
  async function changing<T>(taskId: string, work: () => Promise<T>): Promise<T> {
    const result = await withLock(taskId, work);
    bus.publish({ type: "changed", topic: "comments", id: taskId });
    return result;
  }
  const change = <T>(taskId: string, work: (unit: Unit) => Promise<T>) => changing(taskId, () => transact(work));

  async function discussionOf(tx: Db, { taskId, discussion }: CommentRow): Promise<Discussion> {
    const [found] = await listDiscussions(tx, roster, taskId, [discussion]);
    if (!found) throw notFound("comment", String(discussion));
    return found;
  }

  /** Null deletes it. */
  async function rewrite(tx: Db, taskId: string, asked: string, text: string | null, { subject }: Caller) {
    const comment = await findComment(tx, taskId, asked);
    if (comment.authorId !== personOf(subject).id) throw forbidden("Only its author may change or delete a comment.");
    if (comment.sentBy !== null) {
      throw conflict("already_sent", `Comment ${asked} has been sent, so it cannot be changed. Reply to it instead.`);
    }
    if (text === comment.text) return comment;
    await tx.update(comments).set({ text, edited: true }).where(theComment(taskId, comment.number));
    await revise(tx, comment);
    return comment;
  }

  async function checkPlaces(taskId: string, posted: NewComment[]): Promise<void> {
    const task = await findTask(db, taskId);
    const names = (await repositoriesOfTask(db, task)).map(({ name }) => name);
    for (const { place } of posted) {
      if (place.on === "changes" && !names.includes(place.repository)) throw notFound("repository", place.repository);
      if (place.on === "plan" && (task.skipPlan || task.planFolder === null)) {
        throw conflict("no_plan", "This task has no plan: it skips planning or has no repository.");
      }
    }
  }

  return {
    list: async (taskId: string) => listDiscussions(db, roster, (await findTask(db, taskId)).id),

    async post(taskId: string, posted: NewComment[], { subject }: Caller): Promise<Discussion[]> {
      await checkPlaces(taskId, posted);
      const [task, author] = [await workflow.show(taskId), personOf(subject)];
      return change(taskId, async (unit) => {
        const numbers: number[] = [];
        let anyNew = false;
        for (const { place, ...said } of posted) {
          const { comment, isNew } = await addComment(unit.tx, { ...said, taskId, authorId: author.id });
          if (isNew) await beginDiscussion(unit.tx, comment, place);
          anyNew ||= isNew;
          numbers.push(comment.discussion);
        }
        const begun = await listDiscussions(unit.tx, roster, taskId, numbers);
        if (anyNew && begun[0]) tellOfComment(unit, task, begun[0], author);
        return begun;
      });
    },

    async reply(taskId: string, asked: string, said: Omit<NewComment, "place">, { subject }: Caller) {
      const [task, author] = [await workflow.show(taskId), personOf(subject)];
      return change(taskId, async (unit) => {
        const { tx } = unit;
        const { discussion } = await findComment(tx, taskId, asked, true);
        const { comment, isNew } = await addComment(tx, { ...said, taskId, authorId: author.id, discussion });
        if (isNew) await revise(tx, comment);
        const replied = await discussionOf(tx, comment);
        if (isNew) tellOfComment(unit, task, replied, author);
        return replied;
      });
    },

    edit: (taskId: string, asked: string, text: string, caller: Caller) =>
      change(taskId, async ({ tx }) => discussionOf(tx, await rewrite(tx, taskId, asked, storable(text), caller))),

    remove: (taskId: string, asked: string, caller: Caller) =>
      change(taskId, ({ tx }) => rewrite(tx, taskId, asked, null, caller)),

    resolve: (taskId: string, asked: string, resolved: boolean, { subject }: Caller) =>
      change(taskId, async ({ tx }) => {
        const comment = await findComment(tx, taskId, asked, true);
        const discussion = await discussionOf(tx, comment);
        const person = personOf(subject);
        if (discussion.beganBy.id !== person.id && !can(subject, "work", await findTask(tx, taskId))) {
          throw forbidden("A viewer may resolve or reopen only a discussion that they began.");
        }
        const resolvedBy = resolved ? (discussion.resolvedBy ?? person) : null;
        await tx
          .update(discussions)
          .set({ resolvedBy: resolvedBy?.id ?? null })
          .where(theDiscussion(taskId, discussion.number));
        return { ...discussion, resolvedBy };
      }),

    /** Safe to repeat: what has been sent is left out. */
    send: (taskId: string, sending: Sending, { subject, actor }: Caller) =>
      changing(taskId, () => sendDiscussions(needs, taskId, sending, personOf(subject), actor)),
  };
}

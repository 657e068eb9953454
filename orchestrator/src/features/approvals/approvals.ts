import { type Actor, type Approvals, can, listOf, type Subject, shortId } from "@deskhand/protocol";
import { and, eq } from "drizzle-orm";
import { conflict } from "../../base/errors.ts";
import type { Action } from "../../base/events/facts.ts";
import type { Transact } from "../../base/events/transact.ts";
import { committedWork } from "../../services/git/committed.ts";
import type { Git } from "../../services/git/context/git.ts";
import { type LockedTask, withTask } from "../../work/aggregate/lock.ts";
import { record } from "../../work/audit/record.ts";
import { forbidden, personOf } from "../../work/people/allowed.ts";
import { findSettings } from "../../work/projects/queries.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { labelOf } from "../../work/tasks/stages.ts";
import { steeredBy } from "../../work/tasks/steering.ts";
import type { TaskRow } from "../../work/tasks/tables.ts";
import { addNotice } from "../../work/threads/entries.ts";
import { approvalsOf, offeredIn, type StandingNeeds } from "./standing.ts";
import { approvals } from "./tables.ts";

export type ApprovalsNeeds = StandingNeeds & { transact: Transact; git: Pick<Git, "resolve"> };

interface Caller {
  actor: Actor;
  subject: Subject;
}

export function createApprovals(needs: ApprovalsNeeds) {
  const { db, transact } = needs;

  async function refusalOf(task: TaskRow, subject: Subject): Promise<string | null> {
    if (!can(subject, "work", task)) return "Only a member of the project can approve.";
    const { id } = personOf(subject);
    if (!(await steeredBy(db, task.id)).includes(id)) return null;
    const what = task.createdBy === id ? "started this task" : "steered this task, or work that it builds on";
    return `You ${what}, so someone else must approve it.`;
  }

  async function list(taskId: string, subject: Subject): Promise<Approvals> {
    const task = await findTask(db, taskId);
    return {
      required: (await findSettings(db, task.projectId)).requireApproval,
      approvals: await approvalsOf(needs, task, await committedWork(needs, task)),
      refusal: await refusalOf(task, subject),
    };
  }

  async function tell(task: LockedTask, action: Action, deed: string, notice: string): Promise<void> {
    await record(task.unit, action, deed, { task: task.id });
    await addNotice(task, "info", notice);
    task.unit.publish({ type: "changed", topic: "changes", id: task.id });
  }

  return {
    list,

    /** Safe to repeat. */
    async approve(taskId: string, heads: Record<string, string>, { actor, subject }: Caller): Promise<Approvals> {
      const task = await findTask(db, taskId);
      const refusal = await refusalOf(task, subject);
      if (refusal) throw forbidden(refusal);
      if (task.stage !== "code_review") {
        const stage = labelOf(task.stage);
        throw conflict("wrong_stage", `Only changes in review can be approved, and this task's stage is ${stage}.`);
      }
      const found = await committedWork(needs, task);
      const work = offeredIn(found);
      if (work.length === 0) {
        throw conflict("nothing_committed", "Nothing is committed on this task's branch. Ask the agent to commit.");
      }
      if (work.some(({ repository, commit }) => heads[repository] !== commit)) {
        throw conflict("head_moved", "The branch has changed since you reviewed it. Review it again, then approve.");
      }
      const { id: userId, name } = personOf(subject);
      const earlier = (await approvalsOf(needs, task, found)).find(({ person }) => person.id === userId);
      async function add(locked: LockedTask): Promise<void> {
        await locked.tx
          .insert(approvals)
          .values({ taskId, userId, work })
          .onConflictDoUpdate({ target: [approvals.taskId, approvals.userId], set: { work, createdAt: new Date() } });
        const what = `the changes at ${listOf(work.map(({ commit }) => shortId(commit)))}.`;
        await tell(locked, "changes.approve", `Approved ${what}`, `${name} approved ${what}`);
      }
      if (earlier?.state !== "current") await withTask(transact, taskId, add, actor);
      return list(taskId, subject);
    },

    async withdraw(taskId: string, { actor, subject }: Caller): Promise<Approvals> {
      const { id, name } = personOf(subject);
      async function remove(task: LockedTask): Promise<void> {
        if ((await task.read()).stage === "done") {
          throw conflict("wrong_stage", "The task is merged, so its approvals stand.");
        }
        const theirs = and(eq(approvals.taskId, taskId), eq(approvals.userId, id));
        if ((await task.tx.delete(approvals).where(theirs)).rowCount === 0) return;
        await tell(task, "changes.withdraw", "Withdrew their approval.", `${name} withdrew their approval.`);
      }
      await withTask(transact, taskId, remove, actor);
      return list(taskId, subject);
    },
  };
}

import { APPROVAL_NEEDED, type Approval, can, describeApproval, type Person } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { conflict } from "../../base/errors.ts";
import { personIn } from "../../work/people/queries.ts";
import type { Roster } from "../../work/people/roster.ts";
import { findSettings } from "../../work/projects/queries.ts";
import type { TaskRepository } from "../../work/tasks/repositories.ts";
import { steeredBy } from "../../work/tasks/steering.ts";
import type { TaskRow } from "../../work/tasks/tables.ts";
import { approvals, type Offered } from "./tables.ts";

export interface StandingNeeds {
  db: Db;
  roster: Pick<Roster, "subjectOf">;
}

type Task = Pick<TaskRow, "id" | "projectId">;
/** A repository's commit that would be merged. */
type Work = { repository: Pick<TaskRepository, "name" | "baseBranch">; head: string };

export const offeredIn = (work: Work[]): Offered[] =>
  work.map(({ repository: { name, baseBranch }, head }) => ({ repository: name, commit: head, baseBranch }));

const isSame = (a: Offered, b: Offered) =>
  a.repository === b.repository && a.commit === b.commit && a.baseBranch === b.baseBranch;

/** Nothing marks an approval as void. Each is judged afresh, by the work and the people as they are now. */
export async function approvalsOf({ db, roster }: StandingNeeds, task: Task, work: Work[]): Promise<Approval[]> {
  const rows = await db
    .select({ person: personIn(approvals.userId), approved: approvals.work, at: approvals.createdAt })
    .from(approvals)
    .where(eq(approvals.taskId, task.id))
    .orderBy(approvals.createdAt);
  const steered = rows.length > 0 ? await steeredBy(db, task.id) : [];

  function stateOf({ id }: Person, approved: Offered[]): Approval["state"] {
    if (steered.includes(id)) return "steered";
    if (!can(roster.subjectOf(id), "work", task)) return "no_role";
    return offeredIn(work).every((now) => approved.some((then) => isSame(then, now))) ? "current" : "stale";
  }

  return rows.flatMap(({ person, approved, at }) => {
    const commits = Object.fromEntries(approved.map(({ repository, commit }) => [repository, commit]));
    return person ? { person, commits, at: at.toISOString(), state: stateOf(person, approved) } : [];
  });
}

/** Whose approval of this work counts, and why it may not merge, if its project wants one and it has none. */
export async function judgeApproval(needs: StandingNeeds, task: Task, work: Work[]) {
  const all = await approvalsOf(needs, task, work);
  const approvers = all.filter(({ state }) => state === "current").map(({ person }) => person);
  const isUnmet = approvers.length === 0 && (await findSettings(needs.db, task.projectId)).requireApproval;
  return { approvers, unmet: isUnmet ? [APPROVAL_NEEDED, ...all.map(describeApproval)].join(" ") : null };
}

/** Nothing overrides this. Returns the approvers. */
export async function assertApproved(needs: StandingNeeds, task: Task, work: Work[]): Promise<Person[]> {
  const { approvers, unmet } = await judgeApproval(needs, task, work);
  if (unmet === null) return approvers;
  throw conflict(
    "approval_required",
    `${unmet} They can give it in the Changes tab, or with "deskhand task approve-changes ${task.id}".`,
  );
}

import { type Actor, assignmentApi, can, type Person, type Task } from "@deskhand/protocol";
import { and, type Column, desc, eq, notInArray, or, type SQL, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { UserError } from "../../base/errors.ts";
import type { Bus } from "../../base/events/bus.ts";
import type { Transact } from "../../base/events/transact.ts";
import type { Job } from "../../base/jobs/jobs.ts";
import { handle } from "../../base/routes/handler.ts";
import { withTask } from "../../work/aggregate/lock.ts";
import { record } from "../../work/audit/record.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import type { Feature } from "../../work/feature.ts";
import { personIn } from "../../work/people/queries.ts";
import type { Roster } from "../../work/people/roster.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { approvals } from "../approvals/tables.ts";
import { createPresence, type Presence } from "./presence.ts";
import { assignments } from "./tables.ts";

interface Needs {
  db: Db;
  bus: Bus;
  transact: Transact;
  roster: Roster;
  workflow: Pick<Workflow, "show">;
}

type Duty = "assigneeId" | "reviewerId";

interface TaskPeople {
  presence: Presence;
  /** `person` is an id or a name. */
  give(taskId: string, duty: Duty, person: string | null, by?: Actor): Promise<Task>;
}

const DEEDS = {
  assigneeId: {
    action: "task.assign",
    say: (name?: string) => (name ? `Assigned the task to ${name}.` : "Left the task unassigned."),
  },
  reviewerId: {
    action: "task.ask_review",
    say: (name?: string) => (name ? `Asked ${name} for a review.` : "Ended the request for a review."),
  },
} as const;

/** SQL's null only if the task has no row. */
const holderOf = (taskId: Column, duty: Duty): SQL<Person | null> =>
  sql`(select coalesce(${personIn(assignments[duty])}, 'null') from ${assignments} where ${assignments.taskId} = ${taskId})`;

/** The people of a task: its assignee, its reviewer, and those who are watching it. */
export function taskPeople({ db, bus, transact, roster, workflow }: Needs): Feature & TaskPeople {
  const presence = createPresence();
  const worksIn = (projectId: string, { id }: Person) => can(roster.subjectOf(id), "work", { projectId });
  const assignable = (projectId: string) =>
    roster
      .everyone()
      .filter((person) => worksIn(projectId, person))
      .sort((one, other) => one.name.localeCompare(other.name));

  /** The refusal is the same for a name that nobody has, so that it tells nothing of people outside the project. */
  function findAssignable(projectId: string, asked: string): Person {
    const all = assignable(projectId);
    const person =
      all.find(({ id }) => id === asked) ?? all.find(({ name }) => name.toLowerCase() === asked.toLowerCase());
    if (person) return person;
    const message = `${JSON.stringify(asked)} is not a member of this project. A maintainer can give them that role.`;
    throw new UserError("not_a_member", message);
  }

  async function give(taskId: string, duty: Duty, asked: string | null, by?: Actor): Promise<Task> {
    await withTask(
      transact,
      taskId,
      async (task) => {
        const person = asked === null ? undefined : findAssignable(task.projectId, asked);
        const [row] = await task.tx.select().from(assignments).where(eq(assignments.taskId, taskId));
        const was = row ?? { taskId, assigneeId: (await task.read()).createdBy, reviewerId: null };
        const set = { [duty]: person?.id ?? null };
        if (was[duty] === set[duty]) return;
        await task.tx
          .insert(assignments)
          .values({ ...was, ...set })
          .onConflictDoUpdate({ target: assignments.taskId, set });
        await record(task.unit, DEEDS[duty].action, DEEDS[duty].say(person?.name), { task: taskId });
        task.changed();
      },
      by,
    );
    return workflow.show(taskId);
  }

  /** What a person's tasks need passes to others when the person loses their role, and back when they regain it. */
  const handOver: Job = {
    name: "hand-over",
    wakesOn: (change) => (change.type === "person.changed" || change.type === "role.changed") && change.person.id,
    async run(personId) {
      const isTheirs = [tasks.createdBy, assignments.assigneeId, assignments.reviewerId].map((id) => eq(id, personId));
      const theirs = await db
        .select({ taskId: tasks.id })
        .from(tasks)
        .leftJoin(assignments, eq(assignments.taskId, tasks.id))
        .where(and(notInArray(tasks.stage, ["done", "cancelled"]), or(...isTheirs)));
      for (const { taskId } of theirs) bus.publish({ type: "task", taskId });
    },
  };

  /** Once the reviewer has approved the changes, merging them is the assignee's need. */
  const endReview: Job = {
    name: "end-review",
    wakesOn: (change) => change.type === "deed" && change.action === "changes.approve" && (change.taskId ?? false),
    async run(taskId) {
      // An earlier approval of the reviewer's may be from before they were asked again.
      const [last] = await db
        .select({ by: approvals.userId, asked: assignments.reviewerId })
        .from(assignments)
        .innerJoin(approvals, eq(approvals.taskId, taskId))
        .where(eq(assignments.taskId, taskId))
        .orderBy(desc(approvals.createdAt))
        .limit(1);
      if (last && last.by === last.asked) await give(taskId, "reviewerId", null);
    },
  };

  return {
    presence,
    give,
    routes: [
      handle(assignmentApi.people, async ({ params }) => {
        const { id, projectId } = await findTask(db, params.task);
        return { watching: presence.of(id), assignable: assignable(projectId) };
      }),
      handle(assignmentApi.assign, ({ params, body, actor }) => give(params.task, "assigneeId", body.person, actor)),
      handle(assignmentApi.askReview, ({ params, body, actor }) => give(params.task, "reviewerId", body.person, actor)),
    ],
    jobs: [handOver, endReview],
    viewColumns: (taskId) => ({
      assignee: sql`coalesce(${holderOf(taskId, "assigneeId")}, ${personIn(tasks.createdBy)})`,
      reviewer: holderOf(taskId, "reviewerId"),
    }),
    viewFields(_, { projectId, assignee, reviewer }) {
      const ifAble = (person?: Person | null) => (person && worksIn(projectId, person) ? person : null);
      return { assignee: ifAble(assignee), reviewer: ifAble(reviewer) };
    },
  };
}

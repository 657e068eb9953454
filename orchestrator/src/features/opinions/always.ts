import { isPending, type ProjectCheck, type Task } from "@deskhand/protocol";
import { and, eq, type SQL, sql } from "drizzle-orm";
import { UserError } from "../../base/errors.ts";
import type { Bus } from "../../base/events/bus.ts";
import { newId } from "../../base/ids.ts";
import { changedProject, type Job, type Jobs } from "../../base/jobs/jobs.ts";
import { committedWork, type Work } from "../../services/git/committed.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import { findSettings } from "../../work/projects/queries.ts";
import { projects } from "../../work/projects/tables.ts";
import { type TaskRow, tasks } from "../../work/tasks/tables.ts";
import { type AskNeeds, ask, rangesOf, reviewerOf } from "./ask.ts";
import { changed, isOf } from "./store.ts";
import { opinions } from "./tables.ts";

export interface AlwaysNeeds extends AskNeeds {
  bus: Bus;
  jobs: Pick<Jobs, "wake">;
  workflow: Pick<Workflow, "show">;
}

const asksAlways = sql`${projects.settings} #> '{secondOpinion,always}' = 'true'`;

/** Nothing more is about to go back to the agent. After a rebase, the checks may not even be queued yet. */
function isAtRest({ stage, settled, outcome, conflict, checks }: Task, wanted: ProjectCheck[], work: Work[]): boolean {
  const ended = checks.filter((check) => !isPending(check) && work.some(({ head }) => head === check.commit));
  const isChecked = wanted.every(({ name }) => ended.some((check) => check.name === name && !check.stale));
  return stage === "code_review" && settled && outcome === "completed" && !conflict && isChecked;
}

/** Asks for one opinion on each commit that comes to rest in review, in the projects that want that. */
export function alwaysAsk(needs: AlwaysNeeds): Job[] {
  const { db, bus, jobs, workflow } = needs;
  // Spares a server where no project asks a job for each change of each task.
  let someAsk = true;

  async function inReview(which?: SQL): Promise<TaskRow[]> {
    const rows = await db
      .select({ task: tasks })
      .from(tasks)
      .innerJoin(projects, eq(projects.id, tasks.projectId))
      .where(and(which, eq(tasks.stage, "code_review"), asksAlways));
    return rows.map(({ task }) => task);
  }

  async function askIfDue(task: TaskRow): Promise<void> {
    // Read before the task's state, so that these are not commits of a turn that has begun since.
    const work = await committedWork(needs, task);
    const earlier = await db.select().from(opinions).where(eq(opinions.taskId, task.id));
    if (earlier.some(({ endedAt, reviewed }) => endedAt === null || isOf(reviewed, work))) return;
    const settings = await findSettings(db, task.projectId);
    if (!isAtRest(await workflow.show(task.id), settings.checks, work)) return;
    const reviewed = await rangesOf(needs, task, work);
    if (reviewed.length === 0) return;
    try {
      await ask(needs, task, reviewed, {});
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      if (error.code === "already_reviewing") return;
      // Nobody is waiting for this answer, so it is kept where the opinion would have been.
      const { agent } = reviewerOf(settings, {});
      const failure = { state: "failed", reason: error.message, endedAt: new Date() } as const;
      await db.insert(opinions).values({ id: newId(), taskId: task.id, reviewed, agent, ...failure });
      bus.publish(changed(task.id));
    }
  }

  const one: Job = {
    name: "opinion-due",
    settleMs: 1000,
    wakesOn(change) {
      if (!someAsk) return null;
      if (change.type === "changed") return ["changes", "opinions"].includes(change.topic) && change.id;
      return change.type === "task" && change.taskId;
    },
    run: async (taskId) => Promise.all((await inReview(eq(tasks.id, taskId))).map(askIfDue)),
  };
  const all: Job = {
    name: "opinions-due",
    everyMs: 5 * 60_000,
    atStart: true,
    wakesOn: (change) => changedProject(change) !== null,
    async run() {
      someAsk = (await db.$count(projects, asksAlways)) > 0;
      for (const { id } of await inReview()) jobs.wake(one, id);
    },
  };
  return [one, all];
}

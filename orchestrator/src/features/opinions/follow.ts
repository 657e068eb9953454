import type { Task } from "@deskhand/protocol";
import { and, eq, isNotNull, notExists, sql } from "drizzle-orm";
import type { Clock } from "../../base/clock.ts";
import type { Db } from "../../base/db/db.ts";
import type { Bus, Change } from "../../base/events/bus.ts";
import type { Job } from "../../base/jobs/jobs.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import { findSettings } from "../../work/projects/queries.ts";
import { type TaskRow, tasks } from "../../work/tasks/tables.ts";
import { entries } from "../../work/threads/tables.ts";
import { lastTurn } from "../../work/turns/queries.ts";
import { changed, isOpen } from "./store.ts";
import { type OpinionRow, opinions } from "./tables.ts";
import { judge } from "./verdict.ts";

export interface FollowNeeds {
  db: Db;
  bus: Bus;
  clock: Pick<Clock, "watchingSince">;
  views: { some(taskIds: string[]): Promise<Task[]> };
  workflow: Pick<Workflow, "remove">;
}

const isAboutOpinions = (change: Change) => change.type === "changed" && change.topic === "opinions";

/** Ends each opinion whose reviewer has ended or run out of time, and deletes the reviewers that have no more to do. */
export function followReviewers({ db, bus, clock, views, workflow }: FollowNeeds): Job[] {
  async function follow({ id, startedAt }: OpinionRow, task: TaskRow): Promise<void> {
    async function record(change: Partial<OpinionRow>): Promise<void> {
      await db
        .update(opinions)
        .set(change)
        .where(isOpen(eq(opinions.id, id)));
      bus.publish(changed(task.id));
    }
    // The reviewer is read first, so that once it shows an outcome the rest is complete.
    const [reviewer] = await views.some([id]);
    const { minutes } = (await findSettings(db, task.projectId)).secondOpinion;
    const since = Math.max(startedAt?.getTime() ?? Date.now(), clock.watchingSince().getTime());
    const ending = judge({
      ...{ stage: task.stage, reviewer, minutes },
      reason: (await lastTurn(db, id))?.reason ?? null,
      usedTools: (await db.$count(entries, and(eq(entries.taskId, id), sql`${entries.detail}->>'kind' = 'tool'`))) > 0,
      isOverdue: Date.now() - since > minutes * 60_000,
    });
    if (ending) await record({ ...ending, summary: reviewer?.summary, endedAt: new Date() });
    else if (!startedAt && reviewer?.sandbox.attempt) await record({ state: "running", startedAt: new Date() });
  }

  // Spares a server with no review under way a job for each change of each task.
  let someOpen = true;
  const following: Job = {
    name: "opinions",
    everyMs: 10_000,
    settleMs: 500,
    wakesOn: (change) => isAboutOpinions(change) || (someOpen && change.type === "task"),
    async run() {
      const open = await db.select().from(opinions).innerJoin(tasks, eq(tasks.id, opinions.taskId)).where(isOpen());
      someOpen = open.length > 0;
      await Promise.all(open.map((row) => follow(row.opinions, row.tasks)));
    },
  };
  // A job of its own, so that no deadline waits for the engine.
  const clearing: Job = {
    name: "reviewers",
    everyMs: 60_000,
    atStart: true,
    wakesOn: (change) => change.type === "task.deleted" || isAboutOpinions(change),
    async run() {
      const itsOpinion = db
        .select()
        .from(opinions)
        .where(isOpen(eq(opinions.id, tasks.id)));
      const idle = and(isNotNull(tasks.reviewOf), notExists(itsOpinion));
      await Promise.all((await db.select().from(tasks).where(idle)).map(({ id }) => workflow.remove(id)));
    },
  };
  return [following, clearing];
}

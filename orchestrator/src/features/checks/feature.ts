import { and, eq, inArray, isNotNull, or, sql } from "drizzle-orm";
import { UserError } from "../../base/errors.ts";
import type { Change } from "../../base/events/bus.ts";
import { changedProject, type Job, type Jobs } from "../../base/jobs/jobs.ts";
import type { Feature } from "../../work/feature.ts";
import { projects } from "../../work/projects/tables.ts";
import { tasks } from "../../work/tasks/tables.ts";
import type { MergeGate } from "../changes/merge-gate.ts";
import { createGate } from "./gate.ts";
import { createLogs } from "./logs.ts";
import { createResults, type ResultsNeeds } from "./results.ts";
import { checkRoutes, type RoutesNeeds } from "./routes.ts";
import { createRunner, type RunnerNeeds } from "./runner.ts";
import { checkRuns } from "./tables.ts";
import { checksNeedOf, checksOf } from "./view.ts";

export type ChecksNeeds = ResultsNeeds & RunnerNeeds & RoutesNeeds & { jobs: Pick<Jobs, "wake"> };

const SWEEP_MS = 5 * 60_000;
const FACTS = ["turn.ended", "task.stage_changed", "sandbox.state_changed", "message.added"];

function affectedTask(change: Change): string | null {
  if (change.type === "changed") return change.topic === "changes" ? change.id : null;
  return FACTS.includes(change.type) ? (change.taskId ?? null) : null;
}

export function checks(needs: ChecksNeeds): Feature & { gate: MergeGate; catchUp(taskId: string): Promise<void> } {
  const { db, jobs, log } = needs;
  const logs = createLogs(db);
  const results = createResults(needs, logs, (taskId, run) => {
    runner.stop(taskId, run?.pending ? run.id : undefined);
    if (run?.pending) jobs.wake(runner.job, taskId);
  });
  const runner = createRunner(needs, logs, results);

  const look: Job = {
    name: "checks-look",
    settleMs: 200,
    wakesOn: affectedTask,
    async run(taskId) {
      try {
        await results.update(taskId);
      } catch (error) {
        if (!(error instanceof UserError && error.code === "task_not_found")) throw error;
      }
    },
  };

  /** One project's tasks, or with no key those of all. */
  async function sweep(projectId: string): Promise<void> {
    const hasChecks = or(isNotNull(checkRuns.id), sql`${projects.settings}->'checks' <> '[]'`);
    const underWay = and(inArray(tasks.stage, ["implementing", "code_review"]), hasChecks);
    const found = await db
      .select({ id: tasks.id })
      .from(tasks)
      .innerJoin(projects, eq(projects.id, tasks.projectId))
      .leftJoin(checkRuns, eq(checkRuns.taskId, tasks.id))
      .where(and(or(underWay, eq(checkRuns.pending, true)), projectId ? eq(projects.id, projectId) : undefined));
    for (const { id } of found) jobs.wake(look, id);
  }

  return {
    gate: createGate(needs, results),
    async catchUp(taskId) {
      await results
        .update(taskId)
        .catch((err: unknown) => log.warn({ err, taskId }, "Could not queue a task's checks"));
    },
    routes: checkRoutes(needs, results, logs),
    jobs: [
      look,
      runner.job,
      { name: "checks-sweep", everyMs: SWEEP_MS, atStart: true, wakesOn: changedProject, run: sweep },
    ],
    viewColumns: (taskId) => ({ checks: checksOf(taskId) }),
    needs: checksNeedOf,
    forget: async (taskId) => runner.stop(taskId),
    close: runner.close,
  };
}

import type { Task } from "@deskhand/protocol";
import { and, eq, exists, isNull, lt, lte, ne, or, sql } from "drizzle-orm";
import { DAY_MS } from "../../base/durations.ts";
import type { Job, Jobs } from "../../base/jobs/jobs.ts";
import { createLocks } from "../../base/locks.ts";
import { nextToStart } from "./decide.ts";
import { type FollowNeeds, followRun } from "./follow.ts";
import { queueDue } from "./queue.ts";
import { makerFault, pauseFor } from "./standing.ts";
import { type Started, type StartNeeds, startRun } from "./start.ts";
import { changedAutomations, lockAutomation, openRuns, startedLately, unlessGone } from "./store.ts";
import { type AutomationRow, automationRuns, automations } from "./tables.ts";

export interface RunnerNeeds extends StartNeeds, FollowNeeds {
  jobs: Pick<Jobs, "wake">;
  views: { some(taskIds: string[]): Promise<Task[]> };
}

export interface Runner {
  /** Does all that is due for one automation. Returns how soon its schedule is next due, if that is soon. */
  step(id: string): Promise<number | undefined>;
  jobs: Job[];
}

const SWEEP_MS = 60_000;
const KEEP_DAYS = 90;

/** A run that is open, or that failed and whose task may yet go on. */
const mayMove = sql`(${automationRuns.endedAt} is null or (${automationRuns.state} = 'failed' and exists (
  select from tasks t where t.id = ${automationRuns.taskId} and t.stage <> 'cancelled')))`;

export function createRunner(needs: RunnerNeeds, started?: Started): Runner {
  const { db, transact, clock, roster, views, jobs } = needs;
  const inTurn = createLocks();
  /** The automation of each such run's task, so that no other task's change wakes anything. */
  const followed = new Map<string, string>();
  const read = async (id: string) => (await db.select().from(automations).where(eq(automations.id, id)))[0];

  async function follow(automation: AutomationRow): Promise<void> {
    const begun = await db
      .select()
      .from(automationRuns)
      .where(and(eq(automationRuns.automationId, automation.id), mayMove, ne(automationRuns.state, "waiting")))
      .orderBy(automationRuns.serial);
    const taskIds = begun.flatMap(({ taskId }) => taskId ?? []);
    for (const [taskId, id] of followed) if (id === automation.id) followed.delete(taskId);
    for (const taskId of taskIds) followed.set(taskId, automation.id);
    const tasks = new Map((taskIds.length > 0 ? await views.some(taskIds) : []).map((task) => [task.id, task]));
    for (const run of begun) await followRun(needs, automation, run, tasks.get(run.taskId ?? ""));
  }

  async function startNext(automation: AutomationRow): Promise<void> {
    const open = await openRuns(db, automation.id);
    if (open.length === 0 || makerFault(roster, automation)) return;
    const run = nextToStart(automation, open, await startedLately(db, automation.id, clock.now()));
    if (run) await startRun(needs, automation, run, started);
  }

  const pauseIfOrphaned = (id: string) =>
    transact(async (unit) => {
      const automation = await lockAutomation(unit, id);
      const fault = makerFault(roster, automation);
      if (fault) await pauseFor(unit, automation, fault);
    });

  async function advance(id: string): Promise<number | undefined> {
    const before = await read(id);
    if (!before) return undefined;
    if (!before.paused && makerFault(roster, before)) await pauseIfOrphaned(id);
    await follow(before);
    if (before.nextAt && before.nextAt <= clock.now()) await queueDue(needs, id);
    const after = await read(id);
    if (after) await startNext(after);
    const dueInMs = after?.nextAt ? after.nextAt.getTime() - clock.now().getTime() : Infinity;
    return dueInMs < 2 * SWEEP_MS ? Math.max(dueInMs, 0) : undefined;
  }

  const step = (id: string) => inTurn(id, () => advance(id)).catch(unlessGone);

  const one: Job = {
    name: "automation",
    settleMs: 200,
    wakesOn: (change) =>
      (change.type === "task" || change.type === "task.deleted") && (followed.get(change.taskId) ?? null),
    run: step,
  };

  /** Wakes those that have something to do: a project's, or with no key those of all. */
  async function sweep(projectId: string): Promise<void> {
    const open = and(eq(automationRuns.automationId, automations.id), mayMove);
    const soon = lte(automations.nextAt, new Date(clock.now().getTime() + 2 * SWEEP_MS));
    const isBusy = or(soon, exists(db.select().from(automationRuns).where(open)));
    const busy = await db
      .select({ id: automations.id })
      .from(automations)
      .where(and(isBusy, projectId ? eq(automations.projectId, projectId) : undefined));
    for (const { id } of busy) jobs.wake(one, id);
  }

  const makers: Job = {
    name: "automation-makers",
    atStart: true,
    wakesOn: ({ type }) => type === "role.changed" || type === "person.changed",
    async run() {
      const active = await db.select().from(automations).where(isNull(automations.paused));
      for (const automation of active) if (makerFault(roster, automation)) await pauseIfOrphaned(automation.id);
    },
  };

  /** A run that has a task goes only after it. */
  async function forgetOld(): Promise<void> {
    const isOld = lt(automationRuns.endedAt, new Date(clock.now().getTime() - KEEP_DAYS * DAY_MS));
    await db.delete(automationRuns).where(and(isOld, isNull(automationRuns.taskId)));
  }

  return {
    step,
    jobs: [
      one,
      makers,
      { name: "automations", everyMs: SWEEP_MS, atStart: true, wakesOn: changedAutomations, run: sweep },
      { name: "old-runs", everyMs: DAY_MS / 4, atStart: true, run: forgetOld },
    ],
  };
}

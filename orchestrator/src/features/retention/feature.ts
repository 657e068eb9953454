import { and, eq, inArray, isNotNull, isNull, lt, notExists, or } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { DAY_MS, HOUR_MS } from "../../base/durations.ts";
import { DESKHAND } from "../../base/events/facts.ts";
import { forgetEvents } from "../../base/events/outbox.ts";
import type { Transact } from "../../base/events/transact.ts";
import type { Log } from "../../base/log.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { type LockedTask, withTask } from "../../work/aggregate/lock.ts";
import { want } from "../../work/aggregate/sandbox.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import type { Feature } from "../../work/feature.ts";
import { sandboxes } from "../../work/sandboxes/tables.ts";
import { dependencies, tasks } from "../../work/tasks/tables.ts";
import { addNotice } from "../../work/threads/entries.ts";

interface Dependencies {
  db: Db;
  transact: Transact;
  log: Log;
  settings: Pick<Settings, "keepDays">;
  workflow: Pick<Workflow, "show" | "remove">;
  /** Deletes the tokens and links that have run out. */
  forgetExpired(now: Date): Promise<void>;
}

/** For the events that are not in the audit log. */
const EVENT_DAYS = 30;

const daysBefore = (now: Date, days: number) => new Date(now.getTime() - days * DAY_MS);

async function deleteTasks({ db, log, workflow }: Dependencies, days: number, now: Date): Promise<void> {
  const cutoff = daysBefore(now, days);
  // A cancelled task that another waits for may yet be resumed.
  const waiters = db
    .select()
    .from(dependencies)
    .where(and(eq(dependencies.waitsFor, tasks.id), eq(tasks.stage, "cancelled")));
  // What a volume in use holds is known only after its next save.
  const mayHoldWork = or(eq(sandboxes.wanted, "running"), eq(sandboxes.saved, false), isNotNull(sandboxes.unsaved));
  const volumes = db
    .select()
    .from(sandboxes)
    .where(and(eq(sandboxes.taskId, tasks.id), isNotNull(sandboxes.id), mayHoldWork));
  const ended = and(inArray(tasks.stage, ["done", "cancelled"]), isNull(tasks.nextStage));
  const old = and(ended, lt(tasks.updatedAt, cutoff), notExists(waiters), notExists(volumes));
  const isStillOld = async ({ tx, id }: LockedTask) => (await tx.$count(tasks, and(eq(tasks.id, id), old))) > 0;
  for (const { id: taskId } of await db.select({ id: tasks.id }).from(tasks).where(old)) {
    try {
      const { pushes, settled } = await workflow.show(taskId);
      if (pushes.length > 0 || !settled) continue;
      await workflow.remove(taskId, DESKHAND, `Deleted the task, ${days} days after it ended.`, isStillOld);
    } catch (err) {
      log.warn({ taskId, err }, "An old task could not be deleted");
    }
  }
}

async function stopSleepers({ db, transact }: Dependencies, days: number, now: Date): Promise<void> {
  const asleep = and(
    eq(sandboxes.state, "sleeping"),
    eq(sandboxes.wanted, "sleeping"),
    lt(sandboxes.since, daysBefore(now, days)),
  );
  for (const { taskId, version } of await db.select().from(sandboxes).where(asleep)) {
    await withTask(transact, taskId, async (task) => {
      if (task.sandbox.version !== version) return;
      await want(task, "stopped");
      await addNotice(task, "info", `Stopped after ${days} days asleep. Resume the task to go on.`);
    });
  }
}

/** Removes what is older than the settings keep. Each part is safe to cut off and to repeat. */
export async function applyRetention(given: Dependencies, now = new Date()): Promise<void> {
  const { db, settings } = given;
  const { audit, tasks: endedTasks, asleep } = settings.keepDays;
  await given.forgetExpired(now);
  if (audit !== undefined) await forgetEvents(db, "deeds", daysBefore(now, audit));
  await forgetEvents(db, "others", daysBefore(now, EVENT_DAYS));
  if (endedTasks !== undefined) await deleteTasks(given, endedTasks, now);
  if (asleep !== undefined) await stopSleepers(given, asleep, now);
}

export function retention(given: Dependencies): Feature {
  return { jobs: [{ name: "retention", everyMs: HOUR_MS, atStart: true, run: () => applyRetention(given) }] };
}

import { and, eq, inArray, lt, notExists } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import type { Transact } from "../../base/db/transact.ts";
import type { Log } from "../../base/log.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { DESKHAND, placeOf, record } from "../../work/audit/record.ts";
import { auditEntries } from "../../work/audit/tables.ts";
import { lockTask, want } from "../../work/sandboxes/store.ts";
import { sandboxes } from "../../work/sandboxes/tables.ts";
import { dependencies, tasks } from "../../work/tasks/tables.ts";
import type { Workflow } from "../../work/tasks/workflow.ts";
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

const HOUR_MS = 3_600_000;

const daysBefore = (now: Date, days: number) => new Date(now.getTime() - days * 24 * HOUR_MS);

async function deleteTasks({ db, transact, log, workflow }: Dependencies, days: number, now: Date): Promise<void> {
  const cutoff = daysBefore(now, days);
  // Deleting a cancelled task would let the one that waits for it start.
  const waiters = db
    .select()
    .from(dependencies)
    .where(and(eq(dependencies.waitsFor, tasks.id), eq(tasks.stage, "cancelled")));
  const old = and(inArray(tasks.stage, ["done", "cancelled"]), lt(tasks.updatedAt, cutoff), notExists(waiters));
  for (const { id: taskId } of await db.select({ id: tasks.id }).from(tasks).where(old)) {
    try {
      const place = await placeOf(db, { task: taskId });
      // Seen afresh, since the list may be minutes old by now.
      const { pushes, settled, updatedAt } = await workflow.show(taskId);
      if (pushes.length > 0 || !settled || new Date(updatedAt) >= cutoff) continue;
      await workflow.remove(taskId);
      await transact((unit) =>
        record(unit, DESKHAND, "task.delete", `Deleted the task, ${days} days after it ended.`, { place }),
      );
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
    await transact(async (unit) => {
      if ((await lockTask(unit.tx, taskId)).version !== version) return;
      await want(unit, taskId, "stopped");
      await addNotice(
        unit,
        taskId,
        "info",
        `Stopped after ${days} days asleep. Resuming restores the last checkpoint.`,
      );
    });
  }
}

/** Removes what is older than the settings keep. Each part is safe to cut off and to repeat. */
export async function applyRetention(given: Dependencies, now = new Date()): Promise<void> {
  const { db, settings } = given;
  const { audit, tasks: endedTasks, asleep } = settings.keepDays;
  await given.forgetExpired(now);
  if (audit !== undefined) await db.delete(auditEntries).where(lt(auditEntries.createdAt, daysBefore(now, audit)));
  if (endedTasks !== undefined) await deleteTasks(given, endedTasks, now);
  if (asleep !== undefined) await stopSleepers(given, asleep, now);
}

/** Applies retention now and every hour. Returns a function that stops it. */
export function startRetention(given: Dependencies): () => void {
  let timer: NodeJS.Timeout | undefined;
  let stopped = false;
  async function pass(): Promise<void> {
    await applyRetention(given).catch((err) => stopped || given.log.warn({ err }, "Retention could not be applied"));
    if (!stopped) timer = setTimeout(pass, HOUR_MS).unref();
  }
  void pass();
  return () => {
    stopped = true;
    clearTimeout(timer);
  };
}

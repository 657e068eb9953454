import type { TaskCheck } from "@deskhand/protocol";
import { createPlaces } from "../../base/bounds.ts";
import { messageOf } from "../../base/errors.ts";
import type { Job } from "../../base/jobs/jobs.ts";
import type { Capacity } from "../../engine/capacity/capacity.ts";
import { NOT_BEGUN, type Run } from "./decide.ts";
import type { Logs } from "./logs.ts";
import { findRun } from "./observe.ts";
import { type Performance, type PerformNeeds, perform } from "./perform.ts";
import type { Results } from "./results.ts";

export interface RunnerNeeds extends PerformNeeds {
  capacity: Pick<Capacity, "reserve" | "lowDisk">;
}

/** Performs the runs that are pending. One that a killed server left is pending still, and begins again. */
export interface Runner {
  job: Job;
  /** Ends what is under way for a task, unless it is this run. */
  stop(taskId: string, unless?: string): void;
  close(): void;
}

/** Each takes one of the job queue's workers for as long as it lasts. */
const MAX_AT_ONCE = 8;
const LOOK_AGAIN_MS = 1500;
const NO_ROOM = "Waiting for room for a sandbox.";

export function createRunner(needs: RunnerNeeds, logs: Logs, results: Pick<Results, "update">): Runner {
  const attempts = new Map<string, { id: string; ending: AbortController }>();
  const takePlace = createPlaces(MAX_AT_ONCE);
  let closed = false;

  /** Null when there is no room. The place is given back before the results wake the agent, who may need it. */
  async function performIfRoom(performance: Performance) {
    const release = takePlace("all");
    if (!release) return null;
    try {
      const full = new AbortController();
      const place = await needs.capacity.reserve((why) => full.abort(new Error(why)));
      const signal = AbortSignal.any([performance.signal, full.signal]);
      return place && (await perform(needs, { ...performance, signal }).finally(place.release));
    } finally {
      release();
    }
  }

  async function attempt(taskId: string, run: Run, signal: AbortSignal): Promise<number | undefined> {
    const report = (found: Pick<Run, "checks">) => results.update(taskId, { type: "results", id: run.id, ...found });
    const allAs = (result: Partial<TaskCheck>) => ({
      checks: run.checks.map((check) => ({ ...check, ...NOT_BEGUN, ...result })),
    });
    const onProgress = (checks: TaskCheck[]) => report({ checks });
    const found = await performIfRoom({ taskId, run, logs, signal, onProgress }).catch((error) =>
      allAs({ state: "error", reason: `Deskhand could not run it. ${messageOf(error)}` }),
    );
    if (signal.aborted) return undefined;
    if (found) return void (await report(found));
    const reason = (await needs.capacity.lowDisk()) ?? NO_ROOM;
    if (run.checks[0]?.reason !== reason) await report(allAs({ reason }));
    return LOOK_AGAIN_MS;
  }

  return {
    job: {
      name: "checks-run",
      async run(taskId) {
        const run = await findRun(needs.db, taskId);
        if (!run?.pending || closed) return undefined;
        const ending = new AbortController();
        attempts.set(taskId, { id: run.id, ending });
        return attempt(taskId, run, ending.signal).finally(() => attempts.delete(taskId));
      },
    },
    stop(taskId, unless) {
      const attempt = attempts.get(taskId);
      if (attempt?.id !== unless) attempt?.ending.abort();
    },
    close() {
      closed = true;
      for (const { ending } of attempts.values()) ending.abort();
    },
  };
}

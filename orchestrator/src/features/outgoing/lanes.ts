import { setTimeout as delay } from "node:timers/promises";
import type { Job, Jobs } from "../../base/jobs/jobs.ts";
import type { Log } from "../../base/log.ts";

const FIRST_RETRY_MS = 5000;
const LONGEST_RETRY_MS = 3_600_000;
const AFTER_FAULT_MS = 5000;

/** When to try again after this many failures in a row. */
export const retryAfter = (failures: number): Date =>
  new Date(Date.now() + Math.min(FIRST_RETRY_MS * 2 ** (failures - 1), LONGEST_RETRY_MS));

interface Lanes {
  name: string;
  /** Each receiver for which something waits, and when that is due. */
  waiting(): Promise<{ id: string; dueAt: Date | null }[]>;
  /** Sends what is due to one receiver. */
  send(id: string): Promise<void>;
}

/**
 * A job that keeps one send under way for each receiver. It does not wait for them: the queue has few places, and slow
 * receivers would take them from each other and from the reconciler.
 */
export function lanes({ jobs, log }: { jobs: Pick<Jobs, "wake">; log: Log }, { name, waiting, send }: Lanes): Job {
  const busy = new Set<string>();

  async function begin(id: string): Promise<void> {
    busy.add(id);
    await send(id).catch((err: unknown) => {
      log.warn({ job: name, id, err }, "Sending failed, and will be tried again");
      return delay(AFTER_FAULT_MS, undefined, { ref: false });
    });
    busy.delete(id);
    jobs.wake(job);
  }

  const job: Job = {
    name,
    atStart: true,
    async run() {
      let soonest: number | undefined;
      // A send that ends during the query may have moved its receiver's time, and wakes this again.
      const wereBusy = new Set(busy);
      for (const { id, dueAt } of await waiting()) {
        if (!dueAt || wereBusy.has(id)) continue;
        const inMs = dueAt.getTime() - Date.now();
        if (inMs <= 0) void begin(id);
        else soonest = Math.min(soonest ?? inMs, inMs);
      }
      return soonest;
    },
  };
  return job;
}

import { createPostgresBackend, type Job, type PostgresPoolConfig, Queue, Worker } from "bullmq";
import type pg from "pg";
import { newId } from "../../base/ids.ts";
import type { Log } from "../../base/log.ts";

export interface JobQueue {
  /** Asks for a job for this task. A wake-up can be lost; the sweep makes up for that. */
  wake(taskId: string): void;
  close(): Promise<void>;
}

interface Work {
  /** Returns how soon it wants to run again, if it does. */
  reconcile(taskId: string): Promise<number | undefined>;
  sweep(): Promise<void>;
}

const NAME = "reconcile";
const SWEEP_MS = 10_000;
const RETRY_MS = 1000;
const FORGET = { removeOnComplete: true, removeOnFail: true };

export async function startJobQueue(config: pg.PoolConfig, log: Log, work: Work): Promise<JobQueue> {
  const connection = (own: PostgresPoolConfig) => ({ ...config, ...own }) as PostgresPoolConfig;
  const queue = new Queue(NAME, { connection: connection({ migrate: true, max: 4 }) }, createPostgresBackend);
  const running = new Map<string, { again: boolean }>();
  const timers = new Map<string, NodeJS.Timeout>();
  // A job left active by a killed orchestrator or a database outage would swallow its task's wake-ups until its lock
  // ran out. So jobs are deduplicated only within a run, and any trouble begins a new one.
  let run = newId();
  let closed = false;

  function trouble(err: unknown): void {
    run = newId();
    log.info({ err }, "The job queue had trouble");
  }

  function wake(taskId: string): void {
    if (closed) return;
    const deduplication = { id: `${run}-${taskId}`, keepLastIfActive: true };
    queue.add("task", { taskId }, { ...FORGET, deduplication }).catch((error) => {
      trouble(error);
      wakeIn(taskId, RETRY_MS);
    });
  }

  function wakeIn(taskId: string, ms: number | undefined): void {
    clearTimeout(timers.get(taskId));
    timers.delete(taskId);
    if (ms !== undefined && ms <= SWEEP_MS) timers.set(taskId, setTimeout(wake, ms, taskId).unref());
  }

  /** A job may be handed out twice, but a task is worked on by one at a time. */
  async function reconcile(taskId: string): Promise<void> {
    const other = running.get(taskId);
    if (other) {
      other.again = true;
      return;
    }
    const mine = { again: false };
    running.set(taskId, mine);
    const againInMs = await work.reconcile(taskId).catch((err) => {
      if (!closed) log.warn({ taskId, err }, "A task's step failed, and will be tried again");
      return RETRY_MS;
    });
    running.delete(taskId);
    wakeIn(taskId, mine.again ? 0 : againInMs);
  }

  queue.on("error", trouble);
  await queue.waitUntilReady();
  await queue.obliterate({ force: true });
  const worker = new Worker(
    NAME,
    (job: Job<{ taskId: string }>) => (job.name === "sweep" ? work.sweep() : reconcile(job.data.taskId)),
    { connection: connection({ max: 8 }), concurrency: 32, runRetryDelay: RETRY_MS, drainDelay: 2 },
    createPostgresBackend,
  );
  worker.on("error", trouble).on("failed", (_job, err) => closed || log.warn({ err }, "A sweep failed"));
  await queue.upsertJobScheduler("sweep", { every: SWEEP_MS }, { name: "sweep", opts: FORGET });

  return {
    wake,
    async close() {
      closed = true;
      // Every step can be cut off at any instant, so none is waited for.
      await worker.close(true);
      await queue.close();
    },
  };
}

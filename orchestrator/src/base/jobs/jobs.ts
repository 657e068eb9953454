import { createPostgresBackend, DEFAULT_SCHEMA, Queue, runMigrations, Worker } from "bullmq";
import type pg from "pg";
import { createPool } from "../db/pool.ts";
import type { Bus, Change } from "../events/bus.ts";
import { newId } from "../ids.ts";
import type { Log } from "../log.ts";

/** Background work that is safe to cut off and to repeat. A wake-up can be lost, so some repeating job makes up for it. */
export interface Job {
  name: string;
  everyMs?: number;
  atStart?: boolean;
  /** How long a wake-up waits, so that one run serves a burst of them. */
  settleMs?: number;
  /** In place of `settleMs`, for a wake-up by this change. */
  settleMsAfter?(change: Change): number | undefined;
  /** The key to run for after this change, or `true` for a job that has no keys. */
  wakesOn?(change: Change): string | boolean | null;
  /** One run at a time for each key. A number is how soon it wants to run again. */
  run(key: string): Promise<unknown>;
}

export interface Jobs {
  /** Before `start`, this does nothing. */
  wake(job: Job, key?: string): void;
  start(jobs: Job[]): Promise<void>;
  close(): Promise<void>;
}

/** The queue's name in the database, where a new one would leave the old one's schedule behind. */
const NAME = "reconcile";
const RETRY_MS = 1000;
const FORGET = { removeOnComplete: true, removeOnFail: true };

export function createJobs({ database, bus, log }: { database: pg.PoolConfig; bus: Bus; log: Log }): Jobs {
  const running = new Map<string, { again: boolean }>();
  const timers = new Map<string, { due: number; timer: NodeJS.Timeout }>();
  // A job left active by a killed orchestrator or a database outage would swallow its wake-ups until its lock ran
  // out. So jobs are deduplicated only within a run, and any trouble begins a new one.
  let run = newId();
  let open: { queue: Pick<Queue, "add">; close(): Promise<void> } | undefined;

  function trouble(err: unknown): void {
    run = newId();
    log.info({ err }, "The job queue had trouble");
  }

  function enqueue(job: Job, key: string): void {
    const deduplication = { id: `${run}-${job.name}-${key}`, keepLastIfActive: true };
    open?.queue.add(job.name, { key }, { ...FORGET, deduplication }).catch((error) => {
      trouble(error);
      enqueueIn(job, key, RETRY_MS);
    });
  }

  /** The earliest wish holds. */
  function enqueueIn(job: Job, key: string, ms: number): void {
    const id = `${job.name}-${key}`;
    const [due, earlier] = [performance.now() + ms, timers.get(id)];
    if (earlier && earlier.due <= due) return;
    clearTimeout(earlier?.timer);
    timers.set(id, { due, timer: setTimeout(() => timers.delete(id) && enqueue(job, key), ms).unref() });
  }

  const wake = (job: Job, key = "", ms = job.settleMs) => (ms ? enqueueIn(job, key, ms) : enqueue(job, key));

  /** The queue may hand a job out twice, but its key is worked on by one at a time. */
  async function work(job: Job, key: string): Promise<void> {
    const id = `${job.name}-${key}`;
    const other = running.get(id);
    if (other) {
      other.again = true;
      return;
    }
    const mine = { again: false };
    running.set(id, mine);
    const againInMs = await job.run(key).catch((err) => {
      if (open) log.warn({ job: job.name, key, err }, "A job failed, and will be tried again");
      return job.everyMs ? undefined : RETRY_MS;
    });
    running.delete(id);
    if (mine.again) wake(job, key);
    else if (typeof againInMs === "number") enqueueIn(job, key, againInMs);
  }

  return {
    wake,

    async start(jobs) {
      const named = new Map(jobs.map((job) => [job.name, job]));
      if (named.size < jobs.length) throw new Error("Two jobs have one name");
      const connection = await openPool(database, log);
      const queue = new Queue(NAME, { connection }, createPostgresBackend);
      await queue.on("error", trouble).waitUntilReady();
      await queue.obliterate({ force: true });
      const worker = new Worker(
        NAME,
        async ({ name, data }: { name: string; data: { key?: string } }) => {
          const job = named.get(name);
          if (job) await work(job, data.key ?? "");
        },
        { connection, concurrency: 32, runRetryDelay: RETRY_MS, drainDelay: 2 },
        createPostgresBackend,
      ).on("error", trouble);
      const unsubscribe = bus.subscribe((change) => {
        for (const job of jobs) {
          const key = job.wakesOn?.(change);
          if (key) wake(job, key === true ? "" : key, job.settleMsAfter?.(change));
        }
      });
      open = {
        queue,
        async close() {
          unsubscribe();
          // Every job can be cut off at any instant, so none is waited for.
          await worker.close(true);
          await queue.close();
          await connection.end();
        },
      };
      for (const job of jobs) {
        if (job.atStart) wake(job);
        if (!job.everyMs) continue;
        const every = Math.ceil(job.everyMs);
        await queue.upsertJobScheduler(
          job.name,
          { every, startDate: Date.now() + every },
          { name: job.name, opts: FORGET },
        );
      }
    },

    async close() {
      const closing = open;
      open = undefined;
      await closing?.close();
    },
  };
}

/** BullMQ's own pool would name its schema in a start-up option, which poolers such as PgBouncer refuse. */
async function openPool(database: pg.PoolConfig, log: Log): Promise<pg.Pool> {
  const onConnect = (client: pg.ClientBase) => client.query(`set search_path = ${DEFAULT_SCHEMA}`);
  const pool = createPool({ ...database, max: 12, onConnect }, log);
  const client = await pool.connect();
  await runMigrations(client).finally(() => client.release());
  return pool;
}

/** For `wakesOn`: the project whose settings or repositories have changed. */
export const changedProject = (change: Change): string | null =>
  change.type === "changed" && change.topic === "projects" ? change.id : null;

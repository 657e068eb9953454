import { and, desc, eq, inArray, isNull, sql } from "drizzle-orm";
import type { Destination } from "../../../base/egress/address.ts";
import { UserError } from "../../../base/errors.ts";
import type { Transact } from "../../../base/events/transact.ts";
import { createLocks } from "../../../base/locks.ts";
import type { Log } from "../../../base/log.ts";
import { type LockedTask, withTask } from "../../../work/aggregate/lock.ts";
import { labelOf } from "./allowlist.ts";
import { type WebHostRow, webHosts } from "./tables.ts";

const COUNTS = ["connections", "sentBytes", "receivedBytes", "refusals"] as const;
type Counts = Pick<WebHostRow, (typeof COUNTS)[number] | "lastRefusal">;
type Line = Counts & Pick<WebHostRow, "taskId" | "host" | "port">;

/** Counts what each task contacts. An install makes thousands of requests, so they are written in batches. */
export interface Tally {
  count(taskId: string, destination: Destination, counts: Partial<Counts>): void;
  /** Writes what has been counted so far. */
  flush(taskId: string): Promise<void>;
  close(): Promise<void>;
}

/** Of a task's hosts that are neither decided nor pending. */
export const MAX_LISTED = 500;
const BATCH_MS = 1000;

export function createTally({ transact, log }: { transact: Transact; log: Log }): Tally {
  const batches = new Map<string, { lines: Map<string, Line>; timer: NodeJS.Timeout }>();
  const inTurn = createLocks();
  let closed = false;

  const flush = (taskId: string) =>
    inTurn(taskId, async () => {
      const batch = batches.get(taskId);
      if (!batch) return;
      batches.delete(taskId);
      clearTimeout(batch.timer);
      await withTask(transact, taskId, (task) => write(task, [...batch.lines.values()])).catch((err: unknown) => {
        // A `UserError` here says that the task has been deleted.
        if (!(err instanceof UserError)) log.warn({ err, taskId }, "Could not record a task's web requests");
      });
    });

  return {
    flush,
    count(taskId, destination, counts) {
      if (closed) return;
      const batch = batches.get(taskId) ?? {
        lines: new Map<string, Line>(),
        timer: setTimeout(flush, BATCH_MS, taskId),
      };
      batches.set(taskId, batch);
      const host = labelOf(destination);
      const none = { connections: 0, sentBytes: 0, receivedBytes: 0, refusals: 0, lastRefusal: null };
      const line = batch.lines.get(host) ?? { taskId, host, port: destination.port, ...none };
      for (const name of COUNTS) line[name] += counts[name] ?? 0;
      line.lastRefusal = counts.lastRefusal ?? line.lastRefusal;
      if (batch.lines.size < MAX_LISTED) batch.lines.set(host, line);
    },
    async close() {
      closed = true;
      await Promise.all([...batches.keys()].map(flush));
    },
  };
}

async function write({ tx, unit, id: taskId }: LockedTask, lines: Line[]): Promise<void> {
  const sums = COUNTS.map((name) => [name, sql`${webHosts[name]} + excluded.${sql.identifier(webHosts[name].name)}`]);
  await tx
    .insert(webHosts)
    .values(lines)
    .onConflictDoUpdate({
      target: [webHosts.taskId, webHosts.host],
      set: {
        ...Object.fromEntries(sums),
        lastRefusal: sql`coalesce(excluded.last_refusal, ${webHosts.lastRefusal})`,
        lastAt: new Date(),
      },
    });
  const plain = and(eq(webHosts.taskId, taskId), isNull(webHosts.decision), isNull(webHosts.card));
  // Hosts that were reached are kept before those that were only refused, so a flood of refusals hides nothing.
  const surplus = tx
    .select({ host: webHosts.host })
    .from(webHosts)
    .where(plain)
    .orderBy(desc(sql`${webHosts.connections} > 0`), desc(webHosts.lastAt))
    .offset(MAX_LISTED);
  await tx.delete(webHosts).where(and(plain, inArray(webHosts.host, surplus)));
  unit.publish({ type: "changed", topic: "network", id: taskId });
}

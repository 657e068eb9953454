import { eq, gt, lte, min } from "drizzle-orm";
import type { Job } from "../../base/jobs/jobs.ts";
import { repositories } from "../../work/projects/tables.ts";
import type { Context } from "./context.ts";
import { type PullKey, pullRequests } from "./tables.ts";

const MAX_TICK_MS = 10_000;
const MAX_DUE = 1000;

/**
 * Looks at the pull requests that are due. When each is due is in Postgres, so a restart
 * loses nothing. A forge gets one request at a time, as GitHub asks, and a slow one holds up no other.
 */
export function createPoller(
  context: Context,
  look: (key: PullKey) => Promise<unknown>,
): Job & { idle(): Promise<unknown> } {
  const { db, log, forges, settings, closing } = context;
  const busy = new Map<string, Promise<unknown>>();
  const warn = (err: unknown) => closing.aborted || log.warn({ err }, "Could not look at pull requests");

  async function inTurn(keys: PullKey[]): Promise<void> {
    for (const key of keys) if (!closing.aborted) await look(key).catch(warn);
  }

  /** Returns how soon the next is due, if that is before the next tick. */
  async function tick(): Promise<number | undefined> {
    const now = new Date();
    const { url, trusted } = repositories;
    const due = await db
      .select({ taskId: pullRequests.taskId, repositoryId: pullRequests.repositoryId, url, trusted })
      .from(pullRequests)
      .innerJoin(repositories, eq(repositories.id, pullRequests.repositoryId))
      .where(lte(pullRequests.lookAt, now))
      .orderBy(pullRequests.lookAt)
      .limit(MAX_DUE);
    const placed = due.map((key) => ({ ...key, forge: forges.locate(key)?.forge.name ?? "" }));
    for (const name of new Set(placed.map(({ forge }) => forge))) {
      if (busy.has(name)) continue;
      const work = inTurn(placed.filter(({ forge }) => forge === name));
      busy.set(
        name,
        work.finally(() => busy.delete(name)),
      );
    }
    const [next] = await db
      .select({ at: min(pullRequests.lookAt) })
      .from(pullRequests)
      .where(gt(pullRequests.lookAt, now));
    const left = next?.at ? next.at.getTime() - Date.now() : MAX_TICK_MS;
    return left < MAX_TICK_MS ? Math.max(left, 0) : undefined;
  }

  return {
    name: "pull-requests",
    everyMs: Math.min(MAX_TICK_MS, settings.forgePollSeconds * 1000),
    atStart: true,
    // A new token makes those that had a problem due, a moment after it is stored.
    wakesOn: (change) => change.type === "changed" && change.topic === "forges",
    settleMs: 1000,
    run: tick,
    idle: () => Promise.all(busy.values()),
  };
}

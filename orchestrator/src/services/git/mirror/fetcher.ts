import { existsSync } from "node:fs";
import { and, eq, sql } from "drizzle-orm";
import { messageOf } from "../../../base/errors.ts";
import { type RepositoryRow, repositories } from "../../../work/projects/tables.ts";
import type { Context } from "../context/context.ts";
import { upstreamRef } from "../core/refs.ts";
import { branches } from "../core/tables.ts";
import { fetchBranches, makeMirror } from "./attach.ts";
import { settle } from "./settle.ts";

export interface Fetcher {
  /** Ends when a fetch that began after `since` has. A failure goes to the repository's `problem`. */
  fetch(repositoryId: string, since: number): Promise<void>;
  forget(repositoryId: string): void;
}

interface Flight {
  /** Infinite while it waits its turn, so that every caller shares it. */
  began: number;
  ended: Promise<void>;
}

/** The caller holds `talking`. */
export async function fetchHeld(context: Context, repository: RepositoryRow): Promise<void> {
  const { path } = context.mirror(repository.id);
  const remote = context.remoteOf(repository);
  if (existsSync(path)) await fetchBranches(context, path, remote, upstreamRef(""));
  else {
    // Someone removed the folder, and with it the commits that these rows name.
    await context.db.delete(branches).where(eq(branches.repositoryId, repository.id));
    await makeMirror(context, repository.id, remote);
  }
  await settle(context, repository);
}

export async function findRepository(context: Context, id: string): Promise<RepositoryRow | undefined> {
  const [repository] = await context.db.select().from(repositories).where(eq(repositories.id, id));
  return repository;
}

/** With no failure of its own to record, it shows a push that waits for a credential: reading may need none. */
export async function recordProblem(
  context: Context,
  repository: RepositoryRow,
  failure: string | null,
): Promise<void> {
  const [waiting] = await context.db
    .select({ reason: branches.reason })
    .from(branches)
    .where(and(eq(branches.repositoryId, repository.id), eq(branches.state, "needs_credential")))
    .limit(1);
  const problem = failure ?? waiting?.reason ?? null;
  const changed = await context.db
    .update(repositories)
    .set({ problem })
    .where(and(eq(repositories.id, repository.id), sql`${repositories.problem} is distinct from ${problem}`))
    .returning({ id: repositories.id });
  if (changed.length > 0) context.bus.publish({ type: "changed", topic: "projects", id: repository.projectId });
}

export function createFetcher(context: Context, afterFetch: (repository: RepositoryRow) => Promise<void>): Fetcher {
  const flights = new Map<string, Flight>();

  async function attempt(id: string): Promise<void> {
    // Read only now: the credential may have been replaced during the wait.
    const repository = await findRepository(context, id);
    if (!repository || repository.removedAt || context.closing.aborted) return;
    const failure = await fetchHeld(context, repository)
      .then(() => afterFetch(repository))
      .then(() => null, messageOf);
    if (!context.closing.aborted) await recordProblem(context, repository, failure);
  }

  return {
    fetch(id, since) {
      const last = flights.get(id);
      if (last && last.began > since) return last.ended;
      const flight: Flight = {
        began: Number.POSITIVE_INFINITY,
        ended: context
          .mirror(id)
          .talking(() => {
            flight.began = Date.now();
            return attempt(id);
          })
          .catch((err: unknown) => context.log.warn({ err, repository: id }, "Could not record a fetch")),
      };
      flights.set(id, flight);
      context.background("fetch", flight.ended);
      return flight.ended;
    },
    forget: (id) => flights.delete(id),
  };
}

import { and, eq, isNotNull, type SQL } from "drizzle-orm";
import { messageOf, UserError } from "../../../base/errors.ts";
import type { Job, Jobs } from "../../../base/jobs/jobs.ts";
import type { RepositoryRow } from "../../../work/projects/tables.ts";
import { asPinned, type TaskRepository } from "../../../work/tasks/repositories.ts";
import type { Context } from "../context/context.ts";
import { SPECS_BRANCH } from "../core/refs.ts";
import { type BranchRow, branches } from "../core/tables.ts";
import { findRepository, recordProblem } from "../mirror/fetcher.ts";
import { settle } from "../mirror/settle.ts";
import { UpstreamError } from "../upstream/failures.ts";
import { type Failure, type Outcome, outcomeOf } from "./outcome.ts";
import { findBranch, isBranch, PENDING } from "./rows.ts";
import { deliverWork } from "./send.ts";
import { deliverSpecs } from "./specs.ts";

/** Takes pending pushes upstream. The rows are the truth; a wake-up that is lost only delays them until a sweep. */
export interface Pusher {
  wake(repositoryId: string): void;
  /** Wakes the pushes that are due, and runs again when the next one is. */
  sweep: Job;
  /** Makes the matching pushes that are not yet upstream pending again. */
  retry(which: SQL | undefined): Promise<void>;
}

const isPending = eq(branches.state, "pending");

interface Timing {
  jobs: Pick<Jobs, "wake">;
  everyMs: number;
  retryDelaysMs: number[];
}

export function createPusher(context: Context, { jobs, everyMs, retryDelaysMs }: Timing): Pusher {
  const { db, bus, reporter, closing } = context;
  const queued = new Set<string>();

  function wake(id: string): void {
    if (queued.has(id) || closing.aborted) return;
    queued.add(id);
    const turn = context.mirror(id).talking(() => {
      queued.delete(id);
      return drain(id);
    });
    context.background("push", turn);
  }

  const sweep: Job = {
    name: "pushes",
    everyMs,
    atStart: true,
    async run() {
      const waits: number[] = [];
      for (const { repositoryId, retryAt } of await db.select().from(branches).where(isPending)) {
        const wait = (retryAt?.getTime() ?? 0) - Date.now();
        if (wait > 0) waits.push(wait);
        else wake(repositoryId);
      }
      return waits.length > 0 ? Math.min(...waits) : undefined;
    },
  };

  async function drain(id: string): Promise<void> {
    const isHere = and(eq(branches.repositoryId, id), isPending);
    for (const key of await db.select().from(branches).where(isHere)) {
      // Read again each time: the last push may have taken long.
      const [repository, row] = await Promise.all([findRepository(context, id), findBranch(db, key)]);
      if (!repository || closing.aborted) return;
      if (row?.state !== "pending" || !row.commit || (row.retryAt && row.retryAt > new Date())) continue;
      await attempt(await asPinned(db, row.taskId, repository), row, row.commit);
    }
  }

  async function attempt(repository: TaskRepository, row: BranchRow, commit: string): Promise<void> {
    const delivery =
      row.name === SPECS_BRANCH
        ? deliverSpecs(context, repository, commit)
        : deliverWork(context, repository, row, commit);
    const failure = await delivery.then(() => null, failureOf);
    if (failure && closing.aborted) return;
    // A newer push, or a new credential, has a wake-up of its own and makes this result stale.
    const [current, latest] = await Promise.all([findRepository(context, repository.id), findBranch(db, row)]);
    if (latest?.commit !== commit || (failure && current?.credential !== repository.credential)) return;

    const outcome = outcomeOf(row, failure, retryDelaysMs, new Date());
    // Before the state changes, so that the task never looks settled in between.
    await report(repository, row, outcome).catch((err) => context.log.warn({ err }, "Could not report a refusal"));
    await db
      .update(branches)
      .set(outcome.change)
      .where(and(isBranch(row), eq(branches.commit, commit)));
    if (outcome.change.retryAt) jobs.wake(sweep);
    if (!failure || failure.kind === "needs_credential") await recordProblem(context, repository, null);
    bus.publish({ type: "task", taskId: row.taskId });
    await settle(context, repository);
  }

  async function report(repository: RepositoryRow, row: BranchRow, { tell, change }: Outcome): Promise<void> {
    const what = row.name === SPECS_BRANCH ? "The plan is" : `The commits on ${row.name} in ${repository.name} are`;
    const text = `${what} safe in Deskhand, but could not be pushed upstream. ${change.reason}`;
    const key = `push:${repository.id}:${row.commit}:${change.state}`;
    if (tell === "person") await reporter.notice(row.taskId, "warning", text, key);
    if (tell === "agent") {
      await reporter.tellAgent(row.taskId, `${text}\n\nMend this if you can. If you cannot, say so and stop.`, key);
    }
  }

  return {
    wake,
    sweep,
    async retry(which) {
      const rows = await db
        .update(branches)
        .set(PENDING)
        .where(and(which, isNotNull(branches.state)))
        .returning();
      for (const { taskId, repositoryId } of rows) {
        bus.publish({ type: "task", taskId });
        wake(repositoryId);
      }
    },
  };
}

export function failureOf(error: unknown): Failure {
  if (error instanceof UpstreamError) return { kind: error.kind, message: error.message };
  const unreadable = error instanceof UserError && error.code === "wrong_encryption_key";
  return { kind: unreadable ? "needs_credential" : "unreachable", message: messageOf(error) };
}

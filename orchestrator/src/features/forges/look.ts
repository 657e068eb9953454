import { eq } from "drizzle-orm";
import { DAY_MS } from "../../base/durations.ts";
import { messageOf, UserError } from "../../base/errors.ts";
import { mayPass } from "../../services/forges/clients/errors.ts";
import { repositories } from "../../work/projects/tables.ts";
import { asPinned } from "../../work/tasks/repositories.ts";
import { workOf } from "../../work/tasks/stages.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { conclude } from "./conclude.ts";
import { type Context, isPull, type Subject } from "./context.ts";
import { createPull } from "./create.ts";
import { follow } from "./follow.ts";
import { type PullKey, pullRequests } from "./tables.ts";

/** How many times less often a pull request is looked at when little can come of it. */
const SLOWER = 10;
const MAX_BACKOFF = 32;
/** After this many failed looks in a row, even a fault that might pass needs a person. */
const MAX_QUIET_FAILURES = 8;
const FOLLOWED_AFTER_END_MS = 7 * DAY_MS;

async function load({ db }: Context, key: PullKey): Promise<Subject | undefined> {
  const [subject] = await db
    .select({ row: pullRequests, task: tasks, repository: repositories })
    .from(pullRequests)
    .innerJoin(tasks, eq(tasks.id, pullRequests.taskId))
    .innerJoin(repositories, eq(repositories.id, pullRequests.repositoryId))
    .where(isPull(key));
  return subject && { ...subject, repository: await asPinned(db, key.taskId, subject.repository) };
}

/** In polling intervals, how long until the next look. Null for never. */
function intervalsUntilNext({ task, row, repository }: Subject, now: number): number | null {
  if (repository.removedAt) return null;
  const live = row.state === "opening" || row.state === "open";
  if (workOf(task.stage)) return live ? 1 : SLOWER;
  // One that continues a pull request has it from the start.
  if (task.stage === "backlog") return SLOWER;
  const recent = now - task.updatedAt.getTime() < FOLLOWED_AFTER_END_MS;
  return recent && (live || task.stage === "cancelled") ? SLOWER : null;
}

/**
 * Takes a pull request as far as it can go now, and sets the time of the next look. A failure is recorded on the
 * row, and returned. The caller holds the task's lock in memory.
 */
export async function look(context: Context, key: PullKey, { released = false } = {}): Promise<Error | null> {
  const { db, bus, log, settings } = context;
  let failure: Error | null = null;
  try {
    let subject = await load(context, key);
    if (subject?.repository.removedAt) subject = undefined;
    if (subject?.row.state === "opening" && workOf(subject.task.stage)) {
      await createPull(context, subject);
      subject = await load(context, key);
    }
    if (subject?.row.state === "open" || subject?.row.state === "closed") await follow(context, subject, released);
    await conclude(context, key.taskId);
  } catch (error) {
    if (context.closing.aborted) return null;
    if (!(error instanceof UserError)) log.warn({ err: error, taskId: key.taskId }, "Could not follow a pull request");
    failure = error instanceof UserError ? error : new Error(messageOf(error));
  }

  const subject = await load(context, key);
  if (!subject) return failure;
  const { row, repository } = subject;
  const now = Date.now();
  const restUntil = Date.parse(context.forges.locate(repository)?.forge.restUntil ?? "") || 0;
  const failures = failure ? row.failures + 1 : 0;
  const intervals = intervalsUntilNext(subject, now);
  const wait = Math.max(intervals ?? 0, Math.min(2 ** failures, MAX_BACKOFF)) * settings.forgePollSeconds * 1000;
  const problem = failure?.message ?? null;
  const stuck = failure !== null && (!mayPass(failure) || failures >= MAX_QUIET_FAILURES);
  const lookAt = intervals === null ? null : new Date(Math.max(now + wait, restUntil));
  await db.update(pullRequests).set({ failures, problem, stuck, lookAt }).where(isPull(key));
  if (problem !== row.problem || stuck !== row.stuck) bus.publish({ type: "task", taskId: key.taskId });
  return failure;
}

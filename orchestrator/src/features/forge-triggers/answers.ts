import { and, desc, eq, inArray, isNotNull, isNull, lte, or } from "drizzle-orm";
import { messageOf } from "../../base/errors.ts";
import { instead } from "../../services/forges/clients/errors.ts";
import { type RepositoryRow, repositories } from "../../work/projects/tables.ts";
import { automationRuns } from "../automations/tables.ts";
import { answerMark } from "../forges/own-words.ts";
import { pullRequests } from "../forges/tables.ts";
import type { Context } from "./context.ts";
import { digestOf } from "./events.ts";
import { type EventRow, forgeEvents } from "./tables.ts";
import { answerOf } from "./wording.ts";

const MAX_RETRY_MS = 3_600_000;

/** Writes each of an automation's answers that is missing or out of date. One event has one comment, which is rewritten. */
export async function writeAnswers(context: Context, automationId: string): Promise<void> {
  const { db, pagesUrl } = context;
  const isDue = or(isNull(forgeEvents.retryAt), lte(forgeEvents.retryAt, new Date()));
  const rows = await db
    .selectDistinctOn([forgeEvents.runId], {
      event: forgeEvents,
      repository: repositories,
      run: { trigger: automationRuns.trigger, state: automationRuns.state },
      title: automationRuns.title,
      taskId: automationRuns.taskId,
    })
    .from(forgeEvents)
    .innerJoin(repositories, eq(repositories.id, forgeEvents.repositoryId))
    .innerJoin(
      automationRuns,
      or(eq(automationRuns.id, forgeEvents.runId), eq(automationRuns.againOf, forgeEvents.runId)),
    )
    .where(and(eq(forgeEvents.automationId, automationId), eq(automationRuns.automationId, automationId), isDue))
    .orderBy(forgeEvents.runId, desc(automationRuns.serial));
  if (rows.length === 0) return;
  const taskIds = rows.flatMap(({ taskId }) => taskId ?? []);
  const opened = await db
    .select({ taskId: pullRequests.taskId, repositoryId: pullRequests.repositoryId, url: pullRequests.url })
    .from(pullRequests)
    .where(and(inArray(pullRequests.taskId, taskIds), isNotNull(pullRequests.url)))
    .orderBy(pullRequests.url);

  for (const { event, repository, run, title, taskId } of rows) {
    // The readers may not know of another repository, nor of a title that the task was given since.
    const task = taskId === null ? null : { id: taskId, title: title ?? "" };
    const its = opened.filter((pull) => pull.taskId === taskId && pull.repositoryId === repository.id);
    // The answer to a task that was deleted stays as it is.
    if (event.answered !== null && !task) continue;
    const pulls = its.flatMap(({ url }) => url ?? []);
    const standing = { kind: event.kind, isLabel: run.trigger === "label", state: run.state, task, pulls };
    const text = answerOf(standing, pagesUrl);
    // A new address of the pages is not worth rewriting old answers for.
    const answered = digestOf(answerOf(standing, ""));
    if (text === null || answered === event.answered) continue;
    const change = await write(context, repository, event, text).then(
      (answerId) => ({ answerId, answered, problem: null, retryAt: null }),
      (error: unknown) => ({ problem: messageOf(error), retryAt: nextTry(context, event) }),
    );
    await db
      .update(forgeEvents)
      .set(change)
      .where(eq(forgeEvents.runId, event.runId ?? ""));
  }
}

/** The older the event, the longer the wait. */
function nextTry({ settings }: Context, { createdAt }: EventRow): Date {
  const wait = Math.max(settings.forgePollSeconds * 1000, (Date.now() - createdAt.getTime()) / 4);
  return new Date(Date.now() + Math.min(wait, MAX_RETRY_MS));
}

/** Returns the comment's id. What a person has deleted is not written again. */
async function write({ forges }: Context, repository: RepositoryRow, event: EventRow, text: string) {
  const place = forges.locate(repository);
  if (!place) throw new Error(`${repository.name} is on no connected forge.`);
  const { forge, path } = place;
  const mark = answerMark(event.runId ?? "");
  return forges
    .ask(forge.name, async ({ activity }) => {
      // An earlier try may have got through, and the server died or the reply was lost.
      const found = async () =>
        (await activity.comments(path, event)).find(
          ({ author, text }) => author.login === forge.account && text.startsWith(mark),
        )?.id ?? null;
      return activity.write(path, event, `${mark}\n\n${text}`, event.answerId ?? (await found()));
    })
    .catch(instead(event.answerId, "missing"));
}

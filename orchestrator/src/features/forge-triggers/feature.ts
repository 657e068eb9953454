import { and, eq, gt, isNotNull, lt, or, sql } from "drizzle-orm";
import { LRUCache } from "lru-cache";
import { isOrphan } from "../../base/db/violations.ts";
import { DAY_MS } from "../../base/durations.ts";
import { UserError } from "../../base/errors.ts";
import type { Job, Jobs } from "../../base/jobs/jobs.ts";
import type { KeptReply } from "../../services/forges/clients/transport.ts";
import type { StagedTask } from "../../work/aggregate/lock.ts";
import type { Feature } from "../../work/feature.ts";
import { repositoriesOf } from "../../work/projects/queries.ts";
import { repositories } from "../../work/projects/tables.ts";
import { makerFault, type People } from "../automations/standing.ts";
import { automationsOf, changedAutomations, setProblem, unlessGone } from "../automations/store.ts";
import { type AutomationRow, automations, type RunRow } from "../automations/tables.ts";
import { pullRequests, taskIssues } from "../forges/tables.ts";
import { writeAnswers } from "./answers.ts";
import type { Context } from "./context.ts";
import { look, MAX_AGE_MS } from "./look.ts";
import { forgeEvents } from "./tables.ts";

export interface ForgeTriggers extends Feature {
  /** Reads the repositories of a project's automations once. */
  poll(projectId: string): Promise<void>;
  /** Brings their answers up to date. */
  answer(projectId: string): Promise<void>;
  /** Runs in the transaction that makes a run's task. */
  started(task: StagedTask, run: RunRow): Promise<void>;
}

type Replies = { before: Record<string, KeptReply>; now: Record<string, KeptReply>; at?: number };

const KEPT_CHARACTERS = 32 * 2 ** 20;
const listens = or(isNotNull(automations.label), isNotNull(automations.mention));

/** Finds the labels and mentions that automations listen for, queues their runs, and answers on the forge. */
export function forgeTriggers(context: Context & { jobs: Pick<Jobs, "wake">; roster: People }): ForgeTriggers {
  const { db, log, transact, forges, settings, jobs, roster } = context;
  /** By automation and repository, for conditional requests. */
  const kept = new LRUCache<string, Replies["now"]>({
    maxSize: KEPT_CHARACTERS,
    sizeCalculation: (replies) => Object.values(replies).reduce((sum, { body }) => sum + body.length, 1),
  });

  /** Returns what went wrong. */
  async function lookAtAll(automation: AutomationRow): Promise<string | undefined> {
    const problems: string[] = [];
    const all = await repositoriesOf(db, automation.projectId);
    if (!all.some((repository) => forges.locate(repository))) {
      return "None of the project's repositories is on a connected forge. An administrator connects one in Settings → Forges.";
    }
    for (const repository of all) {
      const place = forges.locate(repository);
      if (!place) continue;
      const key = `${automation.id} ${repository.id}`;
      const replies: Replies = { before: kept.get(key) ?? {}, now: {} };
      const watch = { automation, repository, path: place.path };
      try {
        await forges.ask(place.forge.name, (client) => look(context, { ...watch, client }, () => replies.at), replies);
        kept.set(key, replies.now);
      } catch (err) {
        // The automation or the repository was removed meanwhile.
        if (isOrphan(err)) continue;
        if (!(err instanceof UserError)) log.warn({ err, automationId: automation.id }, "Could not look at a forge");
        problems.push(
          `${repository.name}: ${err instanceof UserError ? err.message : "The server's log has the cause."}`,
        );
      }
    }
    return problems[0];
  }

  async function unanswered(automationId: string): Promise<string | undefined> {
    const lately = gt(forgeEvents.createdAt, new Date(Date.now() - DAY_MS));
    const [event] = await db
      .select()
      .from(forgeEvents)
      .where(and(eq(forgeEvents.automationId, automationId), isNotNull(forgeEvents.problem), lately))
      .limit(1);
    return event && `The answer on #${event.number} could not be written. ${event.problem}`;
  }

  /** Nothing is done on a forge for a maker who has lost the role. */
  const actingIn = async (projectId: string) =>
    (await automationsOf(db, projectId)).filter((automation) => !makerFault(roster, automation));

  async function poll(projectId: string): Promise<void> {
    for (const automation of await actingIn(projectId)) {
      if ((automation.label ?? automation.mention) === null) continue;
      const problem = (await lookAtAll(automation)) ?? (await unanswered(automation.id)) ?? null;
      if (problem !== automation.problem) await setProblem(transact, automation.id, problem).catch(unlessGone);
    }
  }

  async function answer(projectId: string): Promise<void> {
    for (const { id } of await actingIn(projectId)) await writeAnswers(context, id);
  }

  // A project's automations take turns, and a slow forge holds up no other project.
  const polling: Job = { name: "forge-triggers", run: poll };
  const answering: Job = { name: "forge-answers", settleMs: 500, wakesOn: changedAutomations, run: answer };
  const ticking: Job = {
    name: "forge-trigger-tick",
    everyMs: settings.forgePollSeconds * 1000,
    atStart: true,
    async run() {
      const projects = await db.selectDistinct({ id: automations.projectId }).from(automations).where(listens);
      for (const { id } of projects) for (const job of [polling, answering]) jobs.wake(job, id);
      await db.delete(forgeEvents).where(lt(forgeEvents.createdAt, new Date(Date.now() - 2 * MAX_AGE_MS)));
    },
  };

  async function started({ id: taskId, tx }: StagedTask, run: RunRow): Promise<void> {
    const [found] = await tx
      .select({ event: forgeEvents, repository: repositories })
      .from(forgeEvents)
      .innerJoin(repositories, eq(repositories.id, forgeEvents.repositoryId))
      .where(eq(forgeEvents.runId, run.againOf ?? run.id));
    const place = found && forges.locate(found.repository);
    if (!place || !run.source) return;
    const { kind, number, key } = found.event;
    if (kind === "issue") {
      const issue = { taskId, forge: place.forge.name, path: place.path, number, url: run.source };
      await tx.insert(taskIssues).values(issue).onConflictDoNothing();
    } else {
      // The prompt has the comment, so it need not come again as a review's.
      const handled = sql`array_append(${pullRequests.handled}, ${key})`;
      await tx.update(pullRequests).set({ handled }).where(eq(pullRequests.taskId, taskId));
    }
  }

  return { jobs: [ticking, polling, answering], poll, answer, started };
}

import { type Actor, cut, type NewOpinion, type ProjectSettings, type ReviewedRange } from "@deskhand/protocol";
import { AGENT_HOME } from "@deskhand/protocol/link";
import { and, eq, min, not, sql } from "drizzle-orm";
import { conflict } from "../../base/errors.ts";
import type { Transact } from "../../base/events/transact.ts";
import { pairUp } from "../../services/agents/choice.ts";
import type { Work } from "../../services/git/committed.ts";
import type { Providers } from "../../services/models/providers/providers.ts";
import { limitsOf, whyExhausted } from "../../services/models/usage/limits.ts";
import { whyOverMonth } from "../../services/models/usage/monthly.ts";
import { usageOf } from "../../services/models/usage/sums.ts";
import { spending } from "../../services/models/usage/tables.ts";
import { lockBoard } from "../../work/aggregate/lock.ts";
import { want } from "../../work/aggregate/sandbox.ts";
import { addTask, beginAsTrial } from "../../work/aggregate/task.ts";
import { record } from "../../work/audit/record.ts";
import { findSettings } from "../../work/projects/queries.ts";
import { choiceOf, modelOf } from "../../work/tasks/choice.ts";
import { workOf } from "../../work/tasks/stages.ts";
import { type TaskRow, tasks } from "../../work/tasks/tables.ts";
import { addMessage } from "../../work/threads/entries.ts";
import { entries } from "../../work/threads/tables.ts";
import { payerOf } from "../../work/turns/payer.ts";
import { lastTurn } from "../../work/turns/queries.ts";
import { forkPointOf } from "../changes/fork-point.ts";
import { openObjects } from "../changes/objects.ts";
import { changed, isOpen, type Sources } from "./store.ts";
import { opinions } from "./tables.ts";

export interface AskNeeds extends Sources {
  transact: Transact;
  providers: Pick<Providers, "resolve">;
}

const MAX_REQUEST = 20_000;

/** Empty when the task has no commit of its own. */
export async function rangesOf(sources: Sources, task: TaskRow, work: Work[]): Promise<ReviewedRange[]> {
  const ranges: ReviewedRange[] = [];
  for (const { repository, head: commit } of work) {
    const fork = await forkPointOf(sources, task.id, repository, commit);
    const from = fork ?? (await openObjects(sources.git, repository.id).emptyTree());
    ranges.push({ repository: repository.name, from, commit });
  }
  return ranges.some(({ from, commit }) => from !== commit) ? ranges : [];
}

/** What is asked for, over the project's choice of reviewer, over the project's own agent and model. */
export function reviewerOf(settings: ProjectSettings, asked: NewOpinion): ReturnType<typeof choiceOf> {
  const { agent, provider, model } = settings.secondOpinion;
  const usual = choiceOf(settings, {
    agent: agent ?? undefined,
    provider: provider ?? undefined,
    model: model ?? undefined,
  });
  return choiceOf({ ...settings, ...usual }, asked);
}

/** Of the task's thread, the reviewer is told only the request that began it. */
function brief(task: TaskRow, request: string, reviewed: ReviewedRange[]): string {
  return [
    `Review the work on this request: ${JSON.stringify(cut(request, MAX_REQUEST))}`,
    task.skipPlan ? "It has no plan." : `Its plan is in ${AGENT_HOME}/specs/${task.planFolder}.`,
    "The commit under review is checked out. Read the change with:",
    ...reviewed.map(({ repository, from, commit }) => `- \`git diff ${from} ${commit}\` in ~/repos/${repository}`),
  ].join("\n");
}

/** Starts a reviewer: a task of the same project that is on no board, and has no branch to push and no plan to change. */
export async function ask(
  { db, transact, providers }: AskNeeds,
  task: TaskRow,
  reviewed: ReviewedRange[],
  asked: NewOpinion,
  by?: Actor,
): Promise<string> {
  if (workOf(task.stage) !== "implementing" || reviewed.length === 0) {
    throw conflict("nothing_to_review", "A second opinion needs a task that is under way and has pushed a commit.");
  }
  const settings = await findSettings(db, task.projectId);
  const chosen = reviewerOf(settings, asked);
  const resolved = await providers.resolve(chosen);
  pairUp({ ...settings, ...chosen }, resolved);
  const { budget } = await limitsOf(db, task.id, settings);
  const exhausted = whyExhausted(budget, await usageOf(db, eq(spending.taskId, task.id)));
  if (exhausted) throw conflict("over_budget", `${exhausted} Raise it, and ask again.`);
  const createdBy = by?.person?.id ?? payerOf([], await lastTurn(db, task.id), task);
  const monthly = await whyOverMonth(db, createdBy);
  if (monthly) throw conflict("over_budget", `${monthly} An administrator can raise it.`);
  const [request] = await db
    .select()
    .from(entries)
    .where(and(eq(entries.taskId, task.id), not(entries.abandoned), sql`${entries.detail}->>'author' = 'person'`))
    .orderBy(entries.seq)
    .limit(1);
  const instructions = `${settings.secondOpinion.instructions}\n\n${asked.instructions ?? ""}`.trim();
  const pairing = { agent: chosen.agent, model: modelOf(resolved) };

  return transact(async (unit) => {
    const { tx } = unit;
    const board = await lockBoard(unit, task.projectId);
    await board.lock(task.id);
    if ((await tx.$count(opinions, isOpen(eq(opinions.taskId, task.id)))) > 0) {
      throw conflict("already_reviewing", "A second opinion is under way. Wait for it, or cancel it.");
    }
    const [lowest] = await tx
      .select({ number: min(tasks.number) })
      .from(tasks)
      .where(eq(tasks.projectId, task.projectId));
    const reviewer = await addTask(board, {
      ...pairing,
      // Below zero, it uses up none of the numbers that people see.
      number: Math.min(lowest?.number ?? 0, 0) - 1,
      title: `Second opinion on #${task.number}`,
      reviewOf: task.id,
      createdBy,
      skipPlan: true,
      choice: { agent: chosen.agent, provider: resolved.provider, model: resolved.model },
    });
    await tx.insert(opinions).values({ id: reviewer.id, taskId: task.id, reviewed, state: "queued", ...pairing });
    await beginAsTrial(reviewer);
    const text = brief(task, request?.text ?? task.title, reviewed);
    await addMessage(reviewer, { author: "deskhand", mode: "redirect", text });
    if (instructions) await addMessage(reviewer, { author: "person", mode: "redirect", text: instructions });
    await want(reviewer, "running");
    await record(unit, "opinion.ask", "Asked for a second opinion.", { task: task.id });
    unit.publish(changed(task.id));
    return reviewer.id;
  }, by);
}

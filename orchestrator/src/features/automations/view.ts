import {
  type Automation,
  type AutomationRun,
  automationApi,
  type PausedAutomation,
  pathOf,
  type SavedAutomation,
  type Subject,
} from "@deskhand/protocol";
import { and, desc, eq, ne, sql } from "drizzle-orm";
import type { Clock } from "../../base/clock.ts";
import type { Db } from "../../base/db/db.ts";
import { inProjects } from "../../work/people/allowed.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { BY_HAND, whyWaiting } from "./decide.ts";
import { type Saved, settingsOf } from "./editing.ts";
import { describeCron, nextRuns, type Schedule } from "./schedule.ts";
import { makerFault, type People } from "./standing.ts";
import { openRuns, startedLately } from "./store.ts";
import { type AutomationRow, automationRuns, automations } from "./tables.ts";

export interface ViewNeeds {
  db: Db;
  clock: Pick<Clock, "now">;
  roster: People;
}

const repeatable = sql<boolean>`(${automationRuns.state} = 'failed' and not exists (
  select from automation_runs again where again.automation_id = ${automationRuns.automationId}
    and again.key = ${automationRuns.trigger} || ':again:' || ${automationRuns.id}))`;

/** Newest first. Why a run waits is not stored, since that follows from the others. */
export async function listRuns(
  { db, clock }: ViewNeeds,
  automation: AutomationRow,
  { limit, only }: { limit: number; only?: string },
): Promise<AutomationRun[]> {
  const rows = await db
    .select({ run: automationRuns, task: { id: tasks.id, number: tasks.number, title: tasks.title }, repeatable })
    .from(automationRuns)
    .leftJoin(tasks, eq(tasks.id, automationRuns.taskId))
    .where(and(eq(automationRuns.automationId, automation.id), only ? eq(automationRuns.id, only) : undefined))
    .orderBy(desc(automationRuns.serial))
    .limit(limit);
  const held = rows.some(({ run }) => run.state === "waiting")
    ? whyWaiting(automation, await openRuns(db, automation.id), await startedLately(db, automation.id, clock.now()))
    : null;
  return rows.map(({ run: { id, trigger, state, reason, times, source, createdAt, endedAt }, ...rest }) => ({
    ...{ id, trigger, state, times, source, ...rest },
    reason: state === "waiting" ? held : reason,
    createdAt: createdAt.toISOString(),
    endedAt: endedAt?.toISOString() ?? null,
  }));
}

export function showSchedule(schedule: Schedule, now: Date): { schedule: string; nextRuns: string[] } {
  return { schedule: describeCron(schedule.cron), nextRuns: nextRuns(schedule, now).map((at) => at.toISOString()) };
}

/** `origin` is the server's own address. */
export async function showAutomation(needs: ViewNeeds, row: AutomationRow, origin: string): Promise<Automation> {
  const { id, projectId, name, makerId, paused, problem, cron, timezone } = row;
  const [lastRun = null] = await listRuns(needs, row, { limit: 1 });
  return {
    ...{ id, projectId, name, ...settingsOf(row), paused, problem, lastRun },
    ...(cron ? showSchedule({ cron, timezone }, needs.clock.now()) : { schedule: null, nextRuns: [] }),
    ...(paused !== null && { nextRuns: [] }),
    maker: needs.roster.person(makerId) ?? { id: makerId, name: makerId },
    address: row.secret && origin + pathOf(automationApi.deliver, { hook: id }),
    waiting: (await openRuns(needs.db, id)).filter(({ state }) => state === "waiting").length,
  };
}

export async function showSaved(needs: ViewNeeds, { row, secret }: Saved, origin: string): Promise<SavedAutomation> {
  const url = secret && origin + pathOf(automationApi.deliver, { hook: row.id, query: { secret } });
  return { ...(await showAutomation(needs, row, origin)), secret, url };
}

/** Those that paused themselves wait for their maker, or for any maintainer once their maker is none. */
export async function pausedFor({ db, roster }: ViewNeeds, subject: Subject): Promise<PausedAutomation[]> {
  const rows = await db
    .select()
    .from(automations)
    .where(and(ne(automations.paused, BY_HAND), inProjects(subject, automations.projectId, "maintain")))
    .orderBy(automations.name);
  return rows
    .filter((row) => row.makerId === subject.person?.id || makerFault(roster, row))
    .map(({ id, projectId, name, paused }) => ({ id, projectId, name, paused }));
}

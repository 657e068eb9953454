import { and, eq, gt, isNull, or } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { DAY_MS } from "../../base/durations.ts";
import { notFound, UserError } from "../../base/errors.ts";
import type { Change } from "../../base/events/bus.ts";
import type { Transact, Unit } from "../../base/events/transact.ts";
import { findProject } from "../../work/projects/queries.ts";
import { type AutomationRow, automationRuns, automations, type RunRow } from "./tables.ts";

/** For `wakesOn`: the project whose automations or runs have changed. */
export const changedAutomations = (change: Change): string | null =>
  change.type === "changed" && change.topic === "automations" ? change.id : null;

export const automationsOf = (db: Db, projectId: string): Promise<AutomationRow[]> =>
  db.select().from(automations).where(eq(automations.projectId, projectId)).orderBy(automations.name);

/** Each is an id or a name. */
export async function findAutomation(db: Db, place: { project: string; automation: string }): Promise<AutomationRow> {
  const named = or(eq(automations.id, place.automation), eq(automations.name, place.automation));
  const found = await db
    .select()
    .from(automations)
    .where(and(eq(automations.projectId, (await findProject(db, place.project)).id), named));
  const row = found.find(({ id }) => id === place.automation) ?? found[0];
  if (!row) throw notFound("automation", place.automation);
  return row;
}

/** Every writer of an automation or its runs takes this, after any project's or task's lock. The pages are told. */
export async function lockAutomation(unit: Unit, id: string): Promise<AutomationRow> {
  const [row] = await unit.tx.select().from(automations).where(eq(automations.id, id)).for("no key update");
  if (!row) throw notFound("automation", id);
  unit.publish({ type: "changed", topic: "automations", id: row.projectId });
  return row;
}

/** For `catch`: the automation or a task was deleted between two statements. That deletion wakes the jobs again. */
export function unlessGone(error: unknown): undefined {
  if (!(error instanceof UserError && /^(automation|task)_not_found$/.test(error.code))) throw error;
}

export function setProblem(transact: Transact, id: string, problem: string | null): Promise<void> {
  return transact(async (unit) => {
    await lockAutomation(unit, id);
    await unit.tx.update(automations).set({ problem }).where(eq(automations.id, id));
  });
}

/** Oldest first. */
export const openRuns = (db: Db, automationId: string): Promise<RunRow[]> =>
  db
    .select()
    .from(automationRuns)
    .where(and(eq(automationRuns.automationId, automationId), isNull(automationRuns.endedAt)))
    .orderBy(automationRuns.serial);

export function startedLately(db: Db, automationId: string, now: Date): Promise<number> {
  const lately = gt(automationRuns.startedAt, new Date(now.getTime() - DAY_MS));
  return db.$count(automationRuns, and(eq(automationRuns.automationId, automationId), lately));
}

import { type Actor, can, cut } from "@deskhand/protocol";
import { and, eq } from "drizzle-orm";
import { storable } from "../../base/db/text.ts";
import { DESKHAND } from "../../base/events/facts.ts";
import type { Unit } from "../../base/events/transact.ts";
import { record } from "../../work/audit/record.ts";
import type { Roster } from "../../work/people/roster.ts";
import { tellPerson } from "../../work/people/tell.ts";
import { failuresAfter, isOpen, MAX_FAILURES, type Standing } from "./decide.ts";
import { lockAutomation } from "./store.ts";
import { type AutomationRow, automationFiles, automationRuns, automations, type RunRow } from "./tables.ts";

export type People = Pick<Roster, "subjectOf" | "person">;

const MAX_REASON = 1000;

/** Why it may not act. Its maker must still be allowed to make it. */
export function makerFault(roster: People, { makerId, projectId }: AutomationRow): string | null {
  if (can(roster.subjectOf(makerId), "maintain", { projectId })) return null;
  return `Its maker, ${roster.person(makerId)?.name}, no longer maintains the project. Whoever resumes it becomes its maker.`;
}

export function actorOf(roster: People, { name, makerId }: AutomationRow): Actor {
  return { ...DESKHAND, name: `Automation ${name}`, person: roster.person(makerId) };
}

export const reasonToStore = (reason: string | null): string | null => reason && storable(cut(reason, MAX_REASON));

/** The caller holds the automation's lock. Its maker is told, if they can still see the project. */
export async function pauseFor(unit: Unit, automation: AutomationRow, reason: string): Promise<void> {
  const { id, name, projectId, makerId, paused } = automation;
  if (paused) return;
  await unit.tx.update(automations).set({ paused: reason, nextAt: null }).where(eq(automations.id, id));
  await record(unit, "automation.pause", `Paused the automation ${name}. ${reason}`, { project: projectId });
  const path = `/projects/${projectId}/automations?runs=${id}`;
  tellPerson(unit, { userId: makerId, projectId, title: `The automation ${name} is paused`, text: reason, path });
}

/** Records where a run stands, unless it has moved since it was read, and counts its automation's failures. */
export async function moveRun(unit: Unit, run: RunRow, { state, ...rest }: Standing, now: Date): Promise<void> {
  const { tx } = unit;
  const automation = await lockAutomation(unit, run.automationId);
  const reason = reasonToStore(rest.reason);
  const { rowCount } = await tx
    .update(automationRuns)
    .set({ state, reason, endedAt: isOpen(state) ? null : now })
    .where(and(eq(automationRuns.id, run.id), eq(automationRuns.state, run.state)));
  if (rowCount === 0 || state === run.state) return;
  if (!isOpen(state) && state !== "failed") await tx.delete(automationFiles).where(eq(automationFiles.runId, run.id));

  // What becomes of an old run in a person's hands says nothing of how the automation does now.
  if (run.state === "review") return;
  // One that is taken up again gives its failure back, so that it counts once however often it fails.
  const failures =
    run.state === "failed" ? Math.max(automation.failures - 1, 0) : failuresAfter(automation.failures, state);
  await tx.update(automations).set({ failures }).where(eq(automations.id, automation.id));
  if (state === "failed" && failures >= MAX_FAILURES) {
    await pauseFor(unit, automation, `${failures} runs in a row failed. The last: ${reason}`);
  }
}

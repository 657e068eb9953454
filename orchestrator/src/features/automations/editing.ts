import {
  type Actor,
  type AutomationChange,
  AutomationSettings,
  defaultAutomationSettings,
  MAX_AUTOMATIONS,
  type NewAutomation,
} from "@deskhand/protocol";
import { and, eq } from "drizzle-orm";
import type { Clock } from "../../base/clock.ts";
import { storable } from "../../base/db/text.ts";
import { isDuplicate } from "../../base/db/violations.ts";
import { conflict } from "../../base/errors.ts";
import type { Transact, Unit } from "../../base/events/transact.ts";
import { newId } from "../../base/ids.ts";
import type { Vault } from "../../base/vault.ts";
import { record } from "../../work/audit/record.ts";
import { forbidden } from "../../work/people/allowed.ts";
import { BY_HAND } from "./decide.ts";
import { newSecret } from "./delivery.ts";
import { findRun } from "./queue.ts";
import { checkCron, checkZone, nextRun } from "./schedule.ts";
import { lockAutomation } from "./store.ts";
import { type AutomationRow, automationFiles, automationRuns, automations } from "./tables.ts";

export interface EditingNeeds {
  transact: Transact;
  vault: Pick<Vault, "seal">;
  clock: Pick<Clock, "now">;
}

/** `secret` is there when its address has just got one. */
export interface Saved {
  row: AutomationRow;
  secret: string | null;
}

export const settingsOf = (row: AutomationRow): AutomationSettings =>
  AutomationSettings.parse({ ...row, hook: row.secret !== null });

function makerOf({ person }: Actor): string {
  if (!person) throw forbidden("Only a person can make an automation.");
  return person.id;
}

function refuseTakenName(error: unknown): never {
  if (!isDuplicate(error)) throw error;
  throw conflict("automation_exists", "The project has an automation of that name already. Choose another.");
}

export const tooMany = () =>
  conflict("too_many_automations", `A project has at most ${MAX_AUTOMATIONS} automations. Delete one first.`);

export function createEditing({ transact, vault, clock }: EditingNeeds) {
  /** The columns that follow from these settings. A schedule or a forge trigger that changes counts from now. */
  function columnsOf({ hook, ...settings }: AutomationSettings, old?: AutomationRow) {
    const { cron, timezone, label, mention } = settings;
    checkZone(timezone);
    if (cron) checkCron(cron);
    const now = clock.now();
    const kept = old?.cron === cron && old.timezone === timezone ? old.nextAt : null;
    const secret = hook && !old?.secret ? newSecret() : null;
    const columns = {
      ...settings,
      prompt: storable(settings.prompt),
      nextAt: cron && !old?.paused ? (kept ?? nextRun({ cron, timezone }, now)) : null,
      secret: secret ? vault.seal(secret) : hook ? old?.secret : null,
      ...(old?.label === label && old.mention === mention
        ? { listeningSince: old.listeningSince }
        : { listeningSince: now, problem: null }),
    };
    return { columns, secret };
  }

  /** Locks the automation, and lists what is done to it in the audit log. */
  function edit<T>(
    id: string,
    by: Actor,
    [action, did]: [string, string],
    work: (row: AutomationRow, unit: Unit) => Promise<T>,
  ): Promise<T> {
    return transact(async (unit) => {
      const row = await lockAutomation(unit, id);
      await record(unit, `automation.${action}`, `${did} the automation ${row.name}.`, { project: row.projectId });
      return work(row, unit);
    }, by);
  }

  async function write({ tx }: Unit, row: AutomationRow, columns: Partial<AutomationRow>): Promise<AutomationRow> {
    const [written] = await tx.update(automations).set(columns).where(eq(automations.id, row.id)).returning();
    return written ?? row;
  }

  return {
    add: (projectId: string, { name, ...given }: NewAutomation, by: Actor): Promise<Saved> =>
      transact(async (unit) => {
        if ((await unit.tx.$count(automations, eq(automations.projectId, projectId))) >= MAX_AUTOMATIONS)
          throw tooMany();
        const { columns, secret } = columnsOf({ ...defaultAutomationSettings, ...given });
        const id = newId();
        await unit.tx.insert(automations).values({ ...columns, id, projectId, name, makerId: makerOf(by) });
        await record(unit, "automation.add", `Added the automation ${name}.`, { project: projectId });
        return { row: await lockAutomation(unit, id), secret };
      }, by).catch(refuseTakenName),

    update: (id: string, { name, ...given }: AutomationChange, by: Actor): Promise<Saved> =>
      edit(id, by, ["change", "Changed"], async (old, unit) => {
        const { columns, secret } = columnsOf({ ...settingsOf(old), ...given }, old);
        return { row: await write(unit, old, { ...columns, name, makerId: makerOf(by) }), secret };
      }).catch(refuseTakenName),

    pause: (id: string, by: Actor) =>
      edit(id, by, ["pause", "Paused"], (row, unit) => write(unit, row, { paused: BY_HAND, nextAt: null })),

    resume: (id: string, by: Actor) =>
      edit(id, by, ["resume", "Resumed"], (row, unit) => {
        const { nextAt } = columnsOf(settingsOf(row), { ...row, paused: null }).columns;
        return write(unit, row, { paused: null, failures: 0, nextAt, makerId: makerOf(by) });
      }),

    rotate: (id: string, by: Actor): Promise<Saved> =>
      edit(id, by, ["rotate", "Rotated the secret of"], async (row, unit) => {
        if (!row.secret)
          throw conflict("no_address", "This automation has no address, and so no secret. Add one first.");
        const secret = newSecret();
        return { row: await write(unit, row, { secret: vault.seal(secret) }), secret };
      }),

    remove: (id: string, by: Actor) =>
      edit(id, by, ["remove", "Deleted"], (_, { tx }) => tx.delete(automations).where(eq(automations.id, id))),

    drop: (id: string, runId: string, by: Actor) =>
      edit(id, by, ["drop", "Dropped a waiting run of"], async (_, unit) => {
        await findRun(unit, id, runId);
        const { rowCount } = await unit.tx
          .update(automationRuns)
          .set({ state: "cancelled", reason: "It was dropped before it started.", endedAt: clock.now() })
          .where(and(eq(automationRuns.id, runId), eq(automationRuns.state, "waiting")));
        if (rowCount === 0) throw conflict("not_waiting", "This run no longer waits. To end it, cancel its task.");
        await unit.tx.delete(automationFiles).where(eq(automationFiles.runId, runId));
      }),
  };
}

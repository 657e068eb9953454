import type { Actor, RunTrigger } from "@deskhand/protocol";
import { and, desc, eq } from "drizzle-orm";
import type { Clock } from "../../base/clock.ts";
import { conflict, notFound, UserError } from "../../base/errors.ts";
import type { Transact, Unit } from "../../base/events/transact.ts";
import { newId } from "../../base/ids.ts";
import { oneLine } from "../../base/untrusted.ts";
import { record } from "../../work/audit/record.ts";
import { MAX_WAITING, whySkipped } from "./decide.ts";
import { dueRun } from "./schedule.ts";
import { lockAutomation, openRuns } from "./store.ts";
import { automationFiles, automationRuns, automations, type RunRow } from "./tables.ts";

export interface QueueNeeds {
  transact: Transact;
  clock: Pick<Clock, "now">;
}

/** Something that asks for a run. */
export interface Trigger {
  trigger: RunTrigger;
  /** The same key makes no second run. */
  key: string;
  /** For a key that may fairly come again: how long it counts as a repeat. */
  repeatsForMs?: number;
  title?: string | null;
  /** Deskhand's own words, which follow the prompt. */
  note?: string | null;
  /** Attached to the prompt, which calls it untrusted. */
  file?: { name: string; bytes: Buffer };
  /** The address of the issue or pull request that it came from. */
  source?: string | null;
  /** As in `NewTask`. */
  continue?: string | null;
  againOf?: string;
  /** Why it gets no task. It is only listed. */
  skipped?: string;
}

export interface Queued {
  run: RunRow;
  repeated: boolean;
}

/** The caller holds the automation's lock. */
async function enqueue({ tx }: Unit, automationId: string, given: Trigger, now: Date): Promise<Queued> {
  const { file, skipped, repeatsForMs = Number.POSITIVE_INFINITY, ...rest } = given;
  const key = `${given.trigger}:${given.key}`;
  const ours = eq(automationRuns.automationId, automationId);
  const same = and(ours, eq(automationRuns.key, key));
  const [earlier] = await tx.select().from(automationRuns).where(same);
  if (earlier && now.getTime() - earlier.createdAt.getTime() < repeatsForMs) return { run: earlier, repeated: true };
  if (earlier) await tx.update(automationRuns).set({ key: earlier.id }).where(same);

  // A schedule and Run now have one open run each at most.
  const isBounded = skipped || given.trigger === "schedule" || given.trigger === "manual";
  if (!isBounded && (await tx.$count(automationRuns, and(ours, eq(automationRuns.state, "waiting")))) >= MAX_WAITING) {
    const message = `${MAX_WAITING} runs of this automation are waiting already. Send it again later.`;
    throw new UserError("too_many_waiting", message, { status: 429, details: { retryAfter: 600 } });
  }
  const title = (given.title && oneLine(given.title, 200)) || null;
  const standing = skipped
    ? { state: "skipped" as const, reason: skipped, endedAt: now }
    : { state: "waiting" as const };
  const [run] = await tx
    .insert(automationRuns)
    .values({ ...rest, ...standing, id: newId(), automationId, key, title, fileName: file?.name, createdAt: now })
    .returning();
  if (!run) throw new Error("The run was not stored");
  if (file && !skipped) await tx.insert(automationFiles).values({ runId: run.id, bytes: file.bytes });
  return { run, repeated: false };
}

/** Stores a run, which a job starts when it may. `alongside` joins the transaction that stores a new one. */
export function queueRun(
  { transact, clock }: QueueNeeds,
  automationId: string,
  trigger: Trigger,
  alongside?: (unit: Unit, run: RunRow) => Promise<void>,
  by?: Actor,
): Promise<Queued> {
  return transact(async (unit) => {
    await lockAutomation(unit, automationId);
    const queued = await enqueue(unit, automationId, trigger, clock.now());
    if (!queued.repeated) await alongside?.(unit, queued.run);
    return queued;
  }, by);
}

/** Lists a trigger that made no run. The caller holds the automation's lock. */
export async function listSkip(
  { tx }: Unit,
  automationId: string,
  { trigger, reason }: { trigger: RunTrigger; reason: string },
  now: Date,
): Promise<void> {
  const [last] = await tx
    .select()
    .from(automationRuns)
    .where(eq(automationRuns.automationId, automationId))
    .orderBy(desc(automationRuns.serial))
    .limit(1);
  const id = last?.state === "skipped" && last.reason === reason ? last.id : newId();
  await tx
    .insert(automationRuns)
    .values({ id, automationId, key: id, trigger, state: "skipped", reason, createdAt: now, endedAt: now })
    .onConflictDoUpdate({ target: automationRuns.id, set: { times: (last?.times ?? 0) + 1, endedAt: now } });
}

/** Queues or skips the schedule's due run, in the transaction that moves the schedule on. */
export function queueDue({ transact, clock }: QueueNeeds, id: string): Promise<void> {
  return transact(async (unit) => {
    const { cron, timezone, nextAt } = await lockAutomation(unit, id);
    const now = clock.now();
    const due = cron && nextAt && dueRun({ cron, timezone }, nextAt, now);
    if (!due) return;
    await unit.tx.update(automations).set({ nextAt: due.next }).where(eq(automations.id, id));
    const reason = whySkipped(await openRuns(unit.tx, id));
    if (reason) return listSkip(unit, id, { trigger: "schedule", reason }, now);
    const note = due.missed ? `This run stands for all that were missed since ${due.at.toISOString()}.` : null;
    await enqueue(unit, id, { trigger: "schedule", key: due.at.toISOString(), note }, now);
  });
}

export async function queueByHand(needs: QueueNeeds, id: string, key: string, by: Actor): Promise<RunRow> {
  async function refuseOverlap(unit: Unit, run: RunRow): Promise<void> {
    const others = (await openRuns(unit.tx, id)).filter((other) => other.id !== run.id);
    if (others.some(({ state, trigger }) => state === "working" || (state === "waiting" && trigger === "manual"))) {
      throw conflict(
        "already_running",
        "A run is under way, and runs do not overlap. Wait for it, or cancel its task.",
      );
    }
    const { name, projectId } = await lockAutomation(unit, id);
    await record(unit, "automation.run", `Ran the automation ${name}.`, { project: projectId });
  }
  return (await queueRun(needs, id, { trigger: "manual", key }, refuseOverlap, by)).run;
}

export async function findRun({ tx }: Unit, automationId: string, id: string): Promise<RunRow> {
  const [run] = await tx
    .select()
    .from(automationRuns)
    .where(and(eq(automationRuns.automationId, automationId), eq(automationRuns.id, id)));
  if (!run) throw notFound("run", id);
  return run;
}

/** A failed run is repeated once at most. If the repeat fails too, that can be. */
export function queueAgain({ transact, clock }: QueueNeeds, id: string, runId: string, by: Actor): Promise<RunRow> {
  return transact(async (unit) => {
    const { name, projectId } = await lockAutomation(unit, id);
    const failed = await findRun(unit, id, runId);
    if (failed.state !== "failed") throw conflict("not_failed", "Only a run that has failed can be run again.");
    const [kept] = await unit.tx.delete(automationFiles).where(eq(automationFiles.runId, runId)).returning();
    const { trigger, title, note, source, fileName } = failed;
    const file = kept && fileName ? { name: fileName, bytes: kept.bytes } : undefined;
    const again = { key: `again:${runId}`, againOf: failed.againOf ?? runId, continue: failed.continue };
    const { run, repeated } = await enqueue(unit, id, { trigger, title, note, source, file, ...again }, clock.now());
    const text = `Ran a failed run of the automation ${name} again.`;
    if (!repeated) await record(unit, "automation.run", text, { project: projectId });
    return run;
  }, by);
}

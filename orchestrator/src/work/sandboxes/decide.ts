import { listUnsaved, type NoticeLevel, type Unsaved } from "@deskhand/protocol";
import type { Observation } from "../../host/runtime/runtime.ts";
import type { LinkStatus } from "./link.ts";
import type { SandboxChange } from "./states.ts";
import type { SandboxRow } from "./tables.ts";

/** Each is safe to repeat. */
export type Effect = "launch" | "connect" | "assign" | "save" | "stop" | "removeContainer" | "destroy";

export interface Outcome {
  change: SandboxChange;
  notice?: { level: NoticeLevel; text: string };
  /** Keep the container's last log lines with the change. */
  withLog?: true;
}

/** An effect and what to record once it has happened; only a record; or nothing until later. */
export interface Step extends Partial<Outcome> {
  do?: Effect;
  /** What to record instead when the effect is refused for good. */
  refused?(message: string): Outcome;
  againInMs?: number;
}

export interface Facts {
  seen: Observation;
  link: LinkStatus;
  now: Date;
  /** Deadlines count from no earlier than this: when the orchestrator, its host or the engine last came back. */
  watchingSince: Date;
  /** Why a queued sandbox may not start yet. */
  noRoom: string | null;
  /** It has no turn and no message, and no one is at the controls. */
  idle: boolean;
  /** It is among the idlest, and others are queued. */
  inTheWay: boolean;
  /** Its task is done, and was woken only for what the volume holds. */
  done: boolean;
  /** An id to take, should it need one. */
  freshId: string;
  policy: { restartDelays: number[]; silenceLimitMs: number; idleMs: number; diskBytes: number };
}

const MINUTE = 60_000;
const HEALTHY_MS = 10 * MINUTE;
/** How long a sandbox that was woken past its disk limit has to free some space. */
const TIDYING_MS = 5 * MINUTE;
const DEADLINES_MS = { launching: 2 * MINUTE, launched: 30 * MINUTE, saving: 30 * MINUTE };

export function decide(sandbox: SandboxRow, facts: Facts): Step {
  const { seen } = facts;
  if (seen.kind === "unknown") {
    return wait(sandbox, seen.alone ? seen.reason : `The engine is not answering: ${seen.reason}`, 1000);
  }
  if (sandbox.phase === "destroying") return { do: "destroy", change: DESTROYED };
  if (sandbox.phase === "closing") return close(sandbox, facts);
  if (sandbox.phase === "saving") return save(sandbox, facts);
  if (sandbox.phase !== null) return keepAwake(sandbox, facts);
  if (sandbox.state === "queued" || sandbox.state === "restarting") return awaitStart(sandbox, facts);
  return rest(sandbox, facts);
}

const DESTROYED: SandboxChange = {
  state: "stopped",
  phase: null,
  id: null,
  runtimeId: null,
  saved: true,
  unsaved: null,
  damage: null,
  reason: null,
  startup: null,
  diskBytes: null,
};

/** Work that is only on the volume is saved before the volume goes, and that takes a running sandbox. */
function mustRun({ wanted, saved }: SandboxRow): boolean {
  return wanted === "running" || (wanted === "stopped" && !saved);
}

function rest(sandbox: SandboxRow, facts: Facts): Step {
  const { seen } = facts;
  const { state, wanted, saved, unsaved, id } = sandbox;
  // A launch that timed out can still have happened.
  if (seen.kind === "running") return { do: "stop" };
  const hasVolume = seen.kind !== "absent" || seen.hasVolume;
  if (unsaved && !hasVolume) {
    const text = `The sandbox's volume was removed from outside Deskhand, and with it ${listUnsaved(unsaved)}.`;
    return { change: { unsaved: null }, notice: { level: "error", text } };
  }
  if (unsaved && saved && wanted === "stopped") return keepVolume(sandbox, facts, unsaved);
  const nothingToKeep = (saved && !unsaved) || !hasVolume;
  const ending = wanted === "stopped" || (wanted === "running" && state === "failed");
  if (id !== null && ending && nothingToKeep) return { change: { phase: "destroying" } };
  if (!mustRun(sandbox)) {
    // A sleeping sandbox's reason asks for a person, so one that has passed must not stay.
    const passed = state === "sleeping" && sandbox.reason !== null && !pastDiskLimit(sandbox, facts);
    return passed ? { change: { reason: null } } : {};
  }
  const queued: SandboxChange = { state: "queued", restarts: 0, reason: null, lastLog: null };
  return state === "failed" ? { do: "removeContainer", change: queued } : { change: queued };
}

/** A stop that leaves the volume, because it holds the only copy of something. */
function keepVolume({ state, reason }: SandboxRow, { seen }: Facts, unsaved: Unsaved): Step {
  if (seen.kind !== "absent") return { do: "removeContainer" };
  if (state === "stopped") return reason === null ? {} : { change: { reason: null } };
  const text = `The container is gone, but its volume is kept, because no checkpoint holds ${listUnsaved(unsaved)}.`;
  return {
    change: { state: "stopped", phase: null, runtimeId: null, reason: null, startup: null },
    notice: { level: "warning", text: `${text} Resume the task to get at that, or discard the volume.` },
  };
}

function awaitStart(sandbox: SandboxRow, facts: Facts): Step {
  if (!mustRun(sandbox)) {
    return { change: { state: sandbox.id === null ? "stopped" : "sleeping", reason: null, restartAt: null } };
  }
  if (sandbox.state === "queued" && facts.noRoom) return wait(sandbox, facts.noRoom, 5000);
  const left = (sandbox.restartAt?.getTime() ?? 0) - facts.now.getTime();
  return left > 0 ? { againInMs: left } : { change: nextAttempt(sandbox, facts) };
}

function nextAttempt(sandbox: SandboxRow, facts: Facts): SandboxChange {
  return {
    state: "starting",
    phase: "launching",
    id: sandbox.id ?? facts.freshId,
    attempt: sandbox.attempt + 1,
    reason: "Starting the sandbox",
    restartAt: null,
    crash: null,
    damage: null,
    startup: null,
  };
}

function keepAwake(sandbox: SandboxRow, facts: Facts): Step {
  const { seen, link } = facts;
  if (sandbox.state === "starting" && !mustRun(sandbox)) return { change: { phase: "closing", reason: null } };
  if (overdue(sandbox, facts)) return crash(sandbox, facts, `The start took too long. Last step: ${sandbox.reason}`);
  if (sandbox.phase === "launching") {
    const ofNoUse = seen.kind !== "running" || link.kind === "outdated";
    if ("outdated" in seen && seen.outdated && ofNoUse) return { do: "removeContainer" };
    return { do: "launch", change: { phase: "launched" }, refused: (message) => fail(sandbox, facts, message) };
  }
  if (sandbox.crash !== null) return crash(sandbox, facts, sandbox.crash);
  const trouble = reach(sandbox, facts);
  if (trouble) return trouble;
  if (seen.kind === "running" && seen.runtimeId !== sandbox.runtimeId) return { change: { runtimeId: seen.runtimeId } };
  if (link.kind === "up" && link.attempt === null) {
    return { do: "assign", refused: (message) => fail(sandbox, facts, message) };
  }
  if (sandbox.phase === "launched") return {};
  if (sandbox.state === "starting") {
    return { change: { state: "running", saved: false, unsaved: null, reason: null, activeAt: facts.now } };
  }
  return run(sandbox, facts);
}

/** The step to take when the sandbox should be there to talk to and is not. */
function reach(sandbox: SandboxRow, facts: Facts): Step | null {
  const { seen, link, policy } = facts;
  const again = { change: nextAttempt(sandbox, facts) };
  if (seen.kind === "absent") {
    const lost = seen.hasVolume ? "" : " with its volume, so work goes on from the last checkpoint";
    return crash(sandbox, facts, seen.cause ?? `The container was removed${lost}`);
  }
  if (seen.kind === "exited") return seen.engineRestarted ? again : crash(sandbox, facts, describeExit(seen));
  if (seen.kind !== "running") return again;
  if (seen.waiting) return wait(sandbox, seen.waiting, 2000);
  if (link.kind === "outdated") {
    // The new attempt is recorded before the container goes, or a lost record would make the removal look like a crash.
    if (seen.outdated) return again;
    return fail(sandbox, facts, "The desktop image does not match this version. Restart Deskhand to rebuild it");
  }
  if (link.kind === "down") {
    if (link.silentMs < policy.silenceLimitMs) return { do: "connect" };
    return crash(sandbox, facts, "The sandbox stopped answering its heartbeat");
  }
  // Someone else restarted the container.
  if (link.attempt === null) return sandbox.phase === "launched" ? null : again;
  return link.attempt === sandbox.attempt ? null : { do: "stop", ...again };
}

function run(sandbox: SandboxRow, facts: Facts): Step {
  const { now, policy } = facts;
  if (sandbox.wanted !== "running") return { change: { phase: "saving", reason: "Saving the work" } };
  if (sandbox.reason !== null) return { change: { reason: null } };
  if (sandbox.restarts > 0 && elapsed(sandbox.since, facts) >= HEALTHY_MS) return { change: { restarts: 0 } };
  const tooFull = pastDiskLimit(sandbox, facts);
  const justWoken = sandbox.attempt > 1 && elapsed(sandbox.since, facts) < TIDYING_MS;
  if (tooFull && !justWoken) return { change: { wanted: "sleeping" }, notice: { level: "warning", text: tooFull } };
  if (!facts.idle) return {};
  const left = policy.idleMs - (now.getTime() - sandbox.activeAt.getTime());
  if (left > 0 && !facts.inTheWay) return { againInMs: left };
  // Nothing would ever stop it later, so asleep it would keep a volume that may hold nothing unsaved.
  if (facts.done) return { change: { wanted: "stopped" } };
  const text =
    left > 0
      ? "The sandbox is going to sleep to make room for another."
      : "The sandbox is idle, and is going to sleep.";
  return { change: { wanted: "sleeping" }, notice: { level: "info", text } };
}

function save(sandbox: SandboxRow, facts: Facts): Step {
  const refused = (message: string): Outcome => {
    const text = `The work could not be saved, so the sandbox's volume is kept: ${message}`;
    const change: SandboxChange =
      sandbox.wanted === "stopped" ? { state: "failed", wanted: "sleeping", reason: text } : {};
    return { change: { ...change, phase: "closing" }, notice: { level: "error", text } };
  };
  if (overdue(sandbox, facts)) return refused("it took too long");
  const trouble = reach(sandbox, facts);
  if (!trouble) return { do: "save", change: { saved: true, phase: "closing" }, refused };
  // Only a stop needs the save: otherwise the volume stays.
  const needed = sandbox.wanted === "stopped" && sandbox.state !== "failed";
  return needed || trouble.do === "connect" ? trouble : { change: { phase: "closing" } };
}

function close(sandbox: SandboxRow, facts: Facts): Step {
  const { state, wanted, saved, unsaved, restarts } = sandbox;
  const { seen } = facts;
  const ending = wanted === "stopped" && saved && state !== "restarting";
  if (ending && !unsaved) return { change: { phase: "destroying" } };
  if (seen.kind === "running") return { do: "stop" };
  if (ending && unsaved) return keepVolume(sandbox, facts, unsaved);
  // A stop whose save failed ends here too, and no stop leaves a container.
  if (state === "failed" && !saved && seen.kind !== "absent") return { do: "removeContainer" };
  // The same container did not help, so the next attempt gets a new one on the same volume.
  if (state === "restarting" && restarts > 1 && seen.kind !== "absent") return { do: "removeContainer" };
  if (state === "restarting" || state === "failed") return { change: { phase: null } };
  return { change: { state: "sleeping", phase: null, reason: pastDiskLimit(sandbox, facts) } };
}

function crash(sandbox: SandboxRow, facts: Facts, cause: string): Outcome {
  const { restartDelays } = facts.policy;
  const delay = restartDelays[sandbox.restarts];
  if (delay === undefined) return fail(sandbox, facts, cause);
  const restarts = sandbox.restarts + 1;
  const restartAt = new Date(facts.now.getTime() + delay * 1000);
  return {
    change: { state: "restarting", phase: "closing", restarts, restartAt, reason: cause },
    notice: {
      level: "warning",
      text: `${sentence(cause)} Restart ${restarts} of ${restartDelays.length}, in ${delay} s.`,
    },
    withLog: true,
  };
}

function fail(sandbox: SandboxRow, { link }: Facts, cause: string): Outcome {
  const phase = sandbox.phase === "ready" && link.kind === "up" ? "saving" : "closing";
  return {
    change: { state: "failed", wanted: "sleeping", phase, reason: cause },
    notice: { level: "error", text: `The sandbox failed. ${sentence(cause)} Resume the task to try again.` },
    withLog: true,
  };
}

function wait(sandbox: SandboxRow, reason: string, againInMs: number): Step {
  // A failure's cause matters more than what the engine is doing now.
  const keep = sandbox.reason === reason || sandbox.state === "failed";
  return keep ? { againInMs } : { change: { reason }, againInMs };
}

function pastDiskLimit({ diskBytes }: SandboxRow, { policy }: Facts): string | null {
  if ((diskBytes ?? 0) <= policy.diskBytes) return null;
  const limit = Math.round(policy.diskBytes / 2 ** 20);
  return `The sandbox passed its disk limit of ${limit} MB. Raise the limit in Settings → Sandbox, or wake it and free some space.`;
}

function overdue({ phase, since }: SandboxRow, facts: Facts): boolean {
  const limited = phase === "launching" || phase === "launched" || phase === "saving";
  return limited && elapsed(since, facts) > DEADLINES_MS[phase];
}

function elapsed(since: Date, { now, watchingSince }: Facts): number {
  return now.getTime() - Math.max(since.getTime(), watchingSince.getTime());
}

function describeExit({ exitCode, outOfMemory, cause }: Extract<Observation, { kind: "exited" }>): string {
  if (cause) return cause;
  if (outOfMemory) return "The sandbox ran out of memory";
  return exitCode === 137 ? "The sandbox was killed" : `The sandbox exited with status ${exitCode}`;
}

function sentence(text: string): string {
  return /[.!?]$/.test(text) ? text : `${text}.`;
}

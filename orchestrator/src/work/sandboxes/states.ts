import type { SandboxState, Unsaved } from "@deskhand/protocol";
import type { SandboxRow } from "./tables.ts";

const transitions: Record<SandboxState, SandboxState[]> = {
  none: ["queued", "stopped"],
  queued: ["starting", "sleeping", "stopped"],
  starting: ["running", "restarting", "sleeping", "stopped", "failed"],
  running: ["starting", "restarting", "sleeping", "stopped", "failed"],
  restarting: ["starting", "sleeping"],
  sleeping: ["queued", "stopped"],
  stopped: ["queued"],
  failed: ["queued", "stopped"],
};

/** The states that take up one of the installation's places. */
export const AWAKE: SandboxState[] = ["starting", "running", "restarting"];

export type SandboxChange = Partial<Omit<SandboxRow, "taskId" | "version" | "since" | "epoch">>;

/** The columns to write for a change. This is the only place where a sandbox's state changes. */
export function transition(sandbox: SandboxRow, change: SandboxChange, now: Date): Partial<SandboxRow> {
  const { state = sandbox.state, phase = sandbox.phase } = change;
  if (state !== sandbox.state && !transitions[sandbox.state].includes(state)) {
    throw new Error(`A sandbox cannot go from ${sandbox.state} to ${state}`);
  }
  const moved = state !== sandbox.state || phase !== sandbox.phase;
  return { ...change, version: sandbox.version + 1, since: moved ? now : sandbox.since };
}

const NEVER_SAVED: Unsaved = { items: [{ path: "~", reason: "whatever changed after the last checkpoint" }], more: 0 };

/** What would be lost with the volume of a sandbox that is not awake. */
export function unsavedOf({ id, state, phase, saved, unsaved }: SandboxRow): Unsaved | null {
  if (id === null || phase !== null || AWAKE.includes(state) || state === "queued") return null;
  // Any other is woken and saved before its volume goes.
  return state === "failed" && !saved ? NEVER_SAVED : unsaved;
}

/** A person has given up what the volume alone holds. */
export const DISCARDED: SandboxChange = { wanted: "stopped", phase: "destroying", saved: true, unsaved: null };

/** It is as it is wanted, and nothing is under way. */
export function atRest({ state, phase, wanted, crash }: SandboxRow): boolean {
  if (wanted === "running") return state === "running" && phase === "ready" && crash === null;
  if (phase !== null) return false;
  return state === "none" || state === "stopped" || (wanted === "sleeping" && ["sleeping", "failed"].includes(state));
}

/** A sandbox that is not to run restores its volume whenever it next starts, which no one need wait for. */
export function isRewinding({ rewinding, wanted }: SandboxRow): boolean {
  return rewinding === "restoring" ? wanted === "running" : rewinding !== null;
}

import { isDeepStrictEqual } from "node:util";
import { isPending, type ProjectSettings, type Stage, type TaskCheck } from "@deskhand/protocol";
import { workOf } from "../../work/tasks/stages.ts";
import type { Commits, RunRow } from "./tables.ts";

export type Run = Omit<RunRow, "taskId">;

export interface Situation {
  run: Run | null;
  settings: Pick<ProjectSettings, "checks" | "checkRounds">;
  stage: Stage;
  /** What a merge would take now. */
  commits: Commits;
  /** The agent is working, or about to, and so may commit again. */
  busy: boolean;
  /** A turn has just ended. */
  afterTurn: boolean;
  /** Its last turn completed, no message waits for it, and nobody has stopped it or asked for a rewind. */
  mayTell: boolean;
  /** A person has written since the agent was last sent a failure. */
  personSpoke: boolean;
  freshId: string;
}

export type Event =
  | { type: "look" }
  /** A person asks for another run. */
  | { type: "again" }
  | ({ type: "results" } & Pick<Run, "id" | "checks"> & Partial<Pick<Run, "base">>);

export const isBlamed = ({ state, failsOnBase }: TaskCheck): boolean => state === "failed" && !failsOnBase;

export const NOT_BEGUN = {
  state: "queued",
  failsOnBase: false,
  exitCode: null,
  reason: null,
  startedAt: null,
  endedAt: null,
} as const;

/** The run that a task should have, and whether its failures go to the agent now. */
export function decide(situation: Situation, event: Event): { run: Run | null; tell: boolean } {
  const { settings, busy, mayTell } = situation;
  const run = withEvent(situation, event);
  if (workOf(situation.stage) !== "implementing") return { run: run && closed(run, situation.stage), tell: false };
  if (settings.checks.length === 0 || Object.keys(situation.commits).length === 0) return { run: null, tell: false };
  if (!run || !isCurrent(run, situation) || (event.type === "again" && !run.pending)) {
    return { run: busy ? run && outdated(run) : queued(run, situation, event), tell: false };
  }
  const isOwed = run.forAgent && !run.pending && run.checks.some(isBlamed);
  const tell = isOwed && mayTell && run.rounds < settings.checkRounds;
  return { run: tell ? { ...run, rounds: run.rounds + 1 } : run, tell };
}

function withEvent({ run: stored, personSpoke }: Situation, event: Event): Run | null {
  if (!stored) return null;
  // The person has taken the failure in hand. The next one gets its rounds afresh.
  const run = personSpoke
    ? { ...stored, rounds: 0, toldSeq: null, forAgent: stored.forAgent && stored.pending }
    : stored;
  if (event.type !== "results" || event.id !== run.id || !run.pending) return run;
  const { checks, base = run.base } = event;
  const passed = checks.every(({ state }) => state === "passed");
  return { ...run, checks, base, pending: checks.some(isPending), ...(passed && { rounds: 0, toldSeq: null }) };
}

function isCurrent({ checks }: Run, { settings, commits }: Situation): boolean {
  return isDeepStrictEqual(
    checks.map(({ name, command, commits, stale }) => ({ name, command, commits, stale })),
    settings.checks.map(({ name, command }) => ({ name, command, commits, stale: false })),
  );
}

function queued(earlier: Run | null, { settings, commits, afterTurn, freshId }: Situation, event: Event): Run {
  const [commit = ""] = Object.values(commits);
  return {
    id: freshId,
    checks: settings.checks.map(({ name, command }) => ({
      name,
      command,
      commit,
      commits,
      stale: false,
      ...NOT_BEGUN,
    })),
    pending: true,
    forAgent: afterTurn || (earlier?.pending === true && earlier.forAgent),
    rounds: earlier?.rounds ?? 0,
    toldSeq: earlier?.toldSeq ?? null,
    base: event.type === "again" ? null : (earlier?.base ?? null),
  };
}

function ended(run: Run, unfinished: Partial<TaskCheck>, stale: boolean): Run {
  const checks = run.checks.map((check) => ({ ...check, ...(isPending(check) && unfinished), stale }));
  return { ...run, checks, pending: false };
}

const outdated = (run: Run) => ended(run, { ...NOT_BEGUN, reason: "Waiting for the agent's turn to end." }, true);

/** A cancelled task that is resumed has its checks run again. */
function closed(run: Run, stage: Stage): Run {
  if (!run.checks.some(isPending)) return run;
  const reason = `The task was ${stage === "done" ? "merged" : "set aside"} before the check had ended.`;
  return ended(run, { state: "error", reason }, stage !== "done" || run.checks.some(({ stale }) => stale));
}

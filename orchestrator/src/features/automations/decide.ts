import { isPending, type Need, type RunState, type Task } from "@deskhand/protocol";
import type { AutomationRow, RunRow } from "./tables.ts";

export const MAX_FAILURES = 3;
export const MAX_WAITING = 50;
export const BY_HAND = "It was paused by hand.";

export interface Standing {
  state: RunState;
  reason: string | null;
}

export const isOpen = (state: RunState): boolean => state === "waiting" || state === "working" || state === "review";

const FAILURES: Need["kind"][] = ["failure", "budget", "checks", "push"];
const ASKING: Need["kind"][] = ["question", "permission", "silent"];

/** Where a run stands, by its task. */
export function judge(task: Task | undefined): Standing {
  if (!task) return { state: "cancelled", reason: "Its task was deleted." };
  const { stage, needs, summary } = task;
  if (stage === "done") return { state: "finished", reason: "Merged." };
  if (stage === "cancelled") return { state: "cancelled", reason: "Its task was cancelled." };
  if (task.retry) return { state: "working", reason: task.retry.reason };
  if (needs && FAILURES.includes(needs.kind)) return { state: "failed", reason: needs.text };
  if (!task.settled || task.checks.some(isPending) || (needs && ASKING.includes(needs.kind))) {
    return { state: "working", reason: needs?.text ?? task.waiting };
  }
  if (task.automation?.quiet && !needs) return { state: "quiet", reason: summary };
  if (task.outcome !== "completed") return { state: "review", reason: "It was stopped before it had finished." };
  const hasResult = stage === "plan_review" || stage === "code_review" || task.waiting !== null;
  return hasResult ? { state: "review", reason: task.waiting } : { state: "finished", reason: summary };
}

/** A failed run is taken up again once its task is, as when a person raises its budget. */
export function hasRecovered(task: Task, { state }: Standing): boolean {
  if (state === "failed" || state === "cancelled") return false;
  return state === "working" ? task.working : task.outcome === "completed" || task.stage === "done";
}

/** The count of failures in a row, once a run has come to this state. */
export function failuresAfter(failures: number, state: RunState): number {
  if (state === "failed") return failures + 1;
  return state === "review" || state === "finished" || state === "quiet" ? 0 : failures;
}

type Open = Pick<RunRow, "trigger" | "state">;

/** Why a time of the schedule makes no task. A second run of the bare prompt would only do the first one's work again. */
export function whySkipped(open: Open[]): string | null {
  const earlier = open.find(({ trigger }) => trigger === "schedule" || trigger === "manual");
  if (!earlier) return null;
  if (earlier.state === "review") return "An earlier run was still in review.";
  return earlier.state === "waiting" ? "An earlier run had yet to start." : "An earlier run was still working.";
}

/** What keeps the runs that wait from starting. `started` is how many have in the last 24 hours. */
export function whyWaiting(
  { paused, runsPerDay }: Pick<AutomationRow, "paused" | "runsPerDay">,
  open: Open[],
  started: number,
): string | null {
  if (paused) return "The automation is paused.";
  if (open.some(({ state }) => state === "working")) return "Another run is working.";
  return started >= runsPerDay ? `The limit of ${runsPerDay} in 24 hours has been reached.` : null;
}

/** The run that starts now, of those that are open, oldest first. One that a person asked for waits only for the agent. */
export function nextToStart<Run extends Open>(
  automation: Pick<AutomationRow, "paused" | "runsPerDay">,
  open: Run[],
  started: number,
): Run | undefined {
  if (open.some(({ state }) => state === "working")) return undefined;
  const waiting = open.filter(({ state }) => state === "waiting");
  const asked = waiting.find(({ trigger }) => trigger === "manual");
  return asked ?? (whyWaiting(automation, open, started) ? undefined : waiting[0]);
}

import type { Need, Push, Task, TurnOutcome } from "@deskhand/protocol";
import { type Asked, needOfAsked } from "../../services/web/network/queries.ts";
import { atRest, isRewinding } from "../../work/sandboxes/states.ts";
import type { SandboxRow } from "../../work/sandboxes/tables.ts";
import { workOf } from "../../work/tasks/stages.ts";
import type { TaskRow } from "../../work/tasks/tables.ts";
import type { TurnRow } from "../../work/turns/tables.ts";
import { faultOf } from "../../work/turns/witness.ts";

export interface Situation {
  task: TaskRow;
  sandbox: SandboxRow;
  turn: TurnRow | null;
  /** A turn is not concluded, or a message is not delivered. */
  busy: boolean;
  question: string | null;
  /** A command that the agent waits for leave to run. */
  permission?: string | null;
  /** A message was written after the question, and is on its way. */
  answering: boolean;
  /** The hosts that wait for a decision. */
  asked: Asked[] | null;
  /** It was started, and waits in the backlog for a task that was cancelled or deleted. */
  stranded: boolean;
  pushes: Push[];
  /** Why its budget has paused it. */
  pause: string | null;
}

export function isSettled({ task, sandbox, turn, busy, pushes }: Situation): boolean {
  const aboutToWork = task.nextStage !== null && workOf(task.nextStage) !== workOf(task.stage);
  // A sandbox that was put to sleep or stopped keeps its open turn and messages for when it is resumed.
  const hasWork = (busy && sandbox.wanted === "running") || turn?.state === "ended";
  const isStill = atRest(sandbox) && !isRewinding(sandbox);
  return !aboutToWork && !hasWork && isStill && !pushes.some(({ state }) => state === "pending");
}

/** How the last turn ended. There is none while the agent works, or has a message still to read. */
export function outcomeOf({ sandbox, turn, busy, pause }: Situation): TurnOutcome | null {
  if (turn?.state === "open") return sandbox.wanted === "running" ? null : "interrupted";
  // A message that waits behind a pause or a stop mends nothing yet.
  const leftUnfinished = turn?.outcome !== "completed" && (pause !== null || sandbox.wanted !== "running");
  return busy && !leftUnfinished ? null : (turn?.outcome ?? null);
}

/** When a failing provider is next asked, and how it failed. */
export function retryOf({ sandbox, turn, busy }: Situation): Task["retry"] {
  if (!turn?.retryAt) return null;
  const isDue = turn.state === "open" ? sandbox.wanted === "running" : !busy;
  return isDue ? { at: turn.retryAt.toISOString(), reason: faultOf(turn) ?? "" } : null;
}

export function needOf(situation: Situation, ofFeatures: () => Need | null | undefined): Need | null {
  const { task, sandbox, turn, question, answering, asked, pushes } = situation;
  if (situation.stranded) return { kind: "blocked", text: `${task.waiting ?? "Waiting for a cancelled task"}.` };
  if (sandbox.state === "failed" && sandbox.wanted === "sleeping") {
    return { kind: "failure", text: sandbox.reason ?? "The sandbox failed." };
  }
  if (situation.pause !== null && workOf(task.stage) && sandbox.wanted !== "stopped") {
    return { kind: "budget", text: situation.pause };
  }
  const live = sandbox.wanted === "running" && sandbox.state === "running" && turn?.attempt === sandbox.attempt;
  // A request that was given up in an earlier turn must not make the present one look stuck.
  const inTheWay = asked?.some(({ held, turnId }) => held || (live && turn.state === "open" && turnId === turn.id));
  if (asked && inTheWay && !answering && question === null) return needOfAsked(asked);
  // A question outlasts its sandbox's sleep, unless that sleep is itself the trouble.
  const putAside = sandbox.wanted === "stopped" || (sandbox.state === "sleeping" && sandbox.reason !== null);
  if (question !== null && !putAside && !answering && !turn?.interruptWanted)
    return { kind: "question", text: question };
  if (live && !answering && !turn.interruptWanted) {
    if (situation.permission) return { kind: "permission", text: `The agent asks to run: ${situation.permission}` };
    if (turn.silent) return { kind: "silent", text: "The agent has gone silent." };
  }
  if (!isSettled(situation) || task.trial || !workOf(task.stage)) return null;

  if (sandbox.damage !== null) {
    return { kind: "failure", text: `${sandbox.damage} Restore the last checkpoint to get it back.` };
  }
  const [stuck] = pushes;
  if (stuck) return { kind: "push", text: stuck.reason ?? `${stuck.branch} could not be pushed.` };
  if (turn?.outcome === "failed") return { kind: "failure", text: turn.reason ?? "The turn failed." };
  if (turn?.outcome === "cut_short") return { kind: "failure", text: turn.reason ?? "The turn was cut short." };
  if (asked) return needOfAsked(asked);
  const need = ofFeatures();
  if (need !== undefined) return need;
  if (task.stage === "plan_review" || task.stage === "code_review") {
    const what = task.stage === "plan_review" ? "The plan" : "The changes";
    const ready = task.stage === "plan_review" ? "The plan is ready for review." : "The changes are ready for review.";
    const interrupted = outcomeOf(situation) === "interrupted";
    return {
      kind: task.stage,
      text: interrupted ? `${what} may be unfinished: the last turn was interrupted.` : ready,
    };
  }
  if (sandbox.state === "sleeping" && sandbox.reason !== null) return { kind: "failure", text: sandbox.reason };
  if (sandbox.state === "stopped" || situation.busy || task.nextStage !== null) return null;
  // With nothing to review or merge, a completed turn is the end of the work.
  if (task.branch === null && turn?.outcome === "completed") return null;
  return { kind: "reply", text: "The agent is waiting for your reply." };
}

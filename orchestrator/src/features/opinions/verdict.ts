import { type Opinion, plural, type Stage, type Task } from "@deskhand/protocol";

export type Ending = Pick<Opinion, "state" | "reason">;

export interface Evidence {
  /** Of the task under review. */
  stage: Stage;
  /** Undefined if someone has deleted it. */
  reviewer: Pick<Task, "sandbox" | "settled" | "outcome" | "retry" | "model"> | undefined;
  /** Why its turn failed or was cut short. */
  reason: string | null;
  usedTools: boolean;
  minutes: number;
  isOverdue: boolean;
}

/** Remedies are written for a task, and a reviewer takes no messages. */
const reworded = (reason: string): string =>
  reason.replace(/(s)end a message to (?:go on|try again)/gi, (_, first) => `${first === "S" ? "A" : "a"}sk again`);

/** How a review has ended, or null while it goes on. */
export function judge({ stage, reviewer, reason, usedTools, minutes, isOverdue }: Evidence): Ending | null {
  if (!reviewer) return { state: "cancelled", reason: "Its reviewer was deleted." };
  const { sandbox, settled, outcome, retry, model } = reviewer;
  if (outcome === "completed") {
    if (usedTools) return { state: "completed", reason: null };
    // The diff is not in the prompt, so whatever it said was said unseen.
    const remedy = model?.scripted ? "The scripted model does only the steps that it is given." : "Try another model.";
    return { state: "failed", reason: `The reviewer ended without reading anything. ${remedy}` };
  }
  if (stage === "done" || stage === "cancelled") return { state: "cancelled", reason: "The task ended first." };
  if (sandbox.state === "failed") return { state: "failed", reason: `Its sandbox failed: ${sandbox.reason}` };
  // With no outcome, its sandbox was stopped before its turn began.
  if (outcome === "interrupted" || (settled && outcome === null)) {
    return { state: "cut_short", reason: "The reviewer was interrupted." };
  }
  if (outcome !== null && !retry) return { state: outcome, reason: reason && reworded(reason) };
  if (!isOverdue) return null;
  const late = `It ran past its limit of ${plural(minutes, "minute")}.`;
  return {
    state: "cut_short",
    reason: `${late} ${retry?.reason ?? "Raise that in the project's Settings → Workflow."}`,
  };
}

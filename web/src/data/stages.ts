import type { Task } from "@deskhand/protocol";

export function hasEnded({ stage }: Task): boolean {
  return stage === "done" || stage === "cancelled";
}

export function isUnderWay(task: Task): boolean {
  return task.stage !== "backlog" && !hasEnded(task);
}

/** A cancelled task takes messages again once it is resumed, even while it waits for room. */
export function takesMessages(task: Task): boolean {
  return !hasEnded(task) || (task.stage === "cancelled" && task.waiting !== null);
}

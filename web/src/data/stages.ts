import { plainStatus, type Task } from "@deskhand/protocol";

export function hasEnded({ stage }: Task): boolean {
  return stage === "done" || stage === "cancelled";
}

export function isUnderWay(task: Task): boolean {
  return task.stage !== "backlog" && !hasEnded(task);
}

/** A task with no repository never leaves its stage, so it is live until it has finished and gone to sleep. */
export function isLive(task: Task): boolean {
  const resting = task.sandbox.state === "sleeping" || task.sandbox.state === "stopped";
  return isUnderWay(task) && (task.branch !== null || !resting || plainStatus(task) !== "finished");
}

/** A cancelled task takes messages again once it is resumed, even while it waits for room. */
export function takesMessages(task: Task): boolean {
  return !hasEnded(task) || (task.stage === "cancelled" && task.waiting !== null);
}

import type { Task } from "@deskhand/protocol";

export function hasEnded({ stage }: Task): boolean {
  return stage === "done" || stage === "cancelled";
}

export function isUnderWay(task: Task): boolean {
  return task.stage !== "backlog" && !hasEnded(task);
}

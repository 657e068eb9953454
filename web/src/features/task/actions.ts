import type { Task } from "@deskhand/protocol";

export type TaskAction = "start" | "wake" | "resume" | "sleep" | "stop" | "cancel";

/** What a person can ask of a task as it stands. The server has the last word. */
export function actionsFor({ stage, sandbox: { state } }: Pick<Task, "stage" | "sandbox">): TaskAction[] {
  // One that was woken for what its volume holds can be stopped again.
  if (stage === "done") return state === "running" || state === "sleeping" ? ["stop"] : [];
  if (stage === "cancelled") return ["resume"];
  if (stage === "backlog") return ["start", "cancel"];
  if (state === "running") return ["sleep", "stop", "cancel"];
  if (state === "sleeping") return ["wake", "stop", "cancel"];
  if (state === "failed") return ["resume", "stop", "cancel"];
  return state === "stopped" ? ["resume", "cancel"] : ["stop", "cancel"];
}

import type { Need } from "./tasks.ts";

export const needLabels: Record<Need["kind"], string> = {
  question: "Question",
  web: "Web access",
  permission: "Permission",
  plan_review: "Plan to review",
  code_review: "Changes to review",
  conflict: "Still conflicts",
  checks: "Checks did not pass",
  failure: "Failure",
  push: "Push refused",
  pull_request: "Pull request",
  silent: "Silent agent",
  budget: "Budget reached",
  blocked: "Blocked",
  reply: "Reply",
};

/** The tab on which a person deals with what a task needs. */
export function tabFor(need: Need | null): "network" | "plan" | "summary" | "changes" | "desktop" {
  if (need?.kind === "web") return "network";
  if (need?.kind === "plan_review") return "plan";
  if (need?.kind === "code_review" || need?.kind === "checks") return "summary";
  return need?.kind === "conflict" ? "changes" : "desktop";
}

/** The page of a task, on that tab. */
export function taskPath(taskId: string, need: Need | null = null): string {
  const tab = tabFor(need);
  return `/tasks/${taskId}${tab === "desktop" ? "" : `/${tab}`}`;
}

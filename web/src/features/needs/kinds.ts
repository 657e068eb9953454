import type { Need } from "@deskhand/protocol";
import type { Tone } from "../../ui/index.ts";

export const kinds: Record<Need["kind"], { label: string; tone: Tone }> = {
  question: { label: "Question", tone: "warning" },
  web: { label: "Web access", tone: "warning" },
  permission: { label: "Permission", tone: "warning" },
  plan_review: { label: "Plan to review", tone: "accent" },
  code_review: { label: "Changes to review", tone: "accent" },
  conflict: { label: "Still conflicts", tone: "danger" },
  checks: { label: "Checks did not pass", tone: "danger" },
  failure: { label: "Failure", tone: "danger" },
  push: { label: "Push refused", tone: "danger" },
  pull_request: { label: "Pull request", tone: "warning" },
  silent: { label: "Silent agent", tone: "warning" },
  budget: { label: "Budget reached", tone: "warning" },
  blocked: { label: "Blocked", tone: "warning" },
  reply: { label: "Reply", tone: "neutral" },
};

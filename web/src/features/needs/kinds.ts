import type { Need } from "@deskhand/protocol";
import type { Tone } from "../../ui/index.ts";

export const needTones: Record<Need["kind"], Tone> = {
  question: "warning",
  web: "warning",
  permission: "warning",
  plan_review: "accent",
  code_review: "accent",
  conflict: "danger",
  checks: "danger",
  failure: "danger",
  push: "danger",
  pull_request: "warning",
  silent: "warning",
  budget: "warning",
  blocked: "warning",
  reply: "neutral",
};

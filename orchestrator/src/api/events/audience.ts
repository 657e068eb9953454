import type { Topic } from "@deskhand/protocol";

/**
 * Who hears that a topic has changed, unless the hint says whom it concerns.
 * With `person`, `project` and `task`, it is whoever may read what the hint's id names. A hint with no id is then about
 * what the whole installation shares, such as its prices, and everyone hears it.
 */
export const AUDIENCES: Record<Topic, "everyone" | "administrators" | "person" | "project" | "task"> = {
  access: "administrators",
  audit: "administrators",
  agents: "everyone",
  forges: "everyone",
  installation: "everyone",
  people: "everyone",
  prices: "everyone",
  providers: "everyone",
  skills: "everyone",
  notifications: "person",
  webhooks: "person",
  automations: "project",
  environment: "project",
  files: "project",
  integrations: "project",
  projects: "project",
  secrets: "project",
  startup: "project",
  usage: "project",
  changes: "task",
  comments: "task",
  network: "task",
  opinions: "task",
  plan: "task",
  recording: "task",
  thread: "task",
};

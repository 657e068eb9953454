import * as z from "zod";
import { Timestamp } from "./route.ts";

export const RunTrigger = z.enum(["schedule", "address", "label", "mention", "manual"]);
export type RunTrigger = z.infer<typeof RunTrigger>;

/** The first three are open. `quiet` found nothing to do, and `skipped` never had a task. */
export const RunState = z.enum(["waiting", "working", "review", "finished", "quiet", "failed", "cancelled", "skipped"]);
export type RunState = z.infer<typeof RunState>;

export const triggerLabels: Record<RunTrigger, string> = {
  schedule: "Schedule",
  address: "Delivery",
  label: "Label",
  mention: "Mention",
  manual: "Run now",
};

export const runLabels: Record<RunState, string> = {
  waiting: "Waiting",
  working: "Working",
  review: "In review",
  finished: "Finished",
  quiet: "Nothing to do",
  failed: "Failed",
  cancelled: "Cancelled",
  skipped: "Skipped",
};

/** What one trigger of an automation came to. */
export const AutomationRun = z.object({
  id: z.string(),
  trigger: RunTrigger,
  state: RunState,
  reason: z.string().nullable().describe("Why it waits, failed or was skipped, or the agent's closing message"),
  times: z.int().describe("How many skips in a row it stands for"),
  source: z.string().nullable().describe("The address of the issue or pull request that it came from"),
  repeatable: z.boolean().describe("It failed, and has not been run again"),
  task: z.object({ id: z.string(), number: z.int(), title: z.string() }).nullable(),
  createdAt: Timestamp,
  endedAt: Timestamp.nullable(),
});
export type AutomationRun = z.infer<typeof AutomationRun>;

export const TaskAutomation = z.object({
  id: z.string(),
  name: z.string(),
  trigger: RunTrigger,
  quiet: z.boolean().describe("The agent found nothing to do, so the task is closed and nobody is called"),
});
export type TaskAutomation = z.infer<typeof TaskAutomation>;

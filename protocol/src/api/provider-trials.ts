import * as z from "zod";
import type { Client, Input } from "./client.ts";
import { may, route } from "./route.ts";
import { AgentChoice } from "./tasks.ts";
import { formatCost, formatCount, Usage } from "./usage.ts";

export const TRIAL_SECONDS = 300;
const MAX_TRIAL_SECONDS = 3600;

export const NewProviderTrial = AgentChoice.pick({ model: true, agent: true }).extend({
  timeoutSeconds: z
    .number()
    .min(1, "A test needs at least a second")
    .max(MAX_TRIAL_SECONDS, "A test may take an hour at most")
    .default(TRIAL_SECONDS),
});
export type NewProviderTrial = z.infer<typeof NewProviderTrial>;

export const TrialStepName = z.enum(["reached", "called_tool", "edited", "finished"]);
export type TrialStepName = z.infer<typeof TrialStepName>;

export const trialStepLabels: Record<TrialStepName, string> = {
  reached: "Reached the model",
  called_tool: "Called a tool",
  edited: "Edited a file",
  finished: "Finished the turn",
};

export const TrialStep = z.object({
  name: TrialStepName,
  state: z.enum(["waiting", "passed", "failed", "skipped"]).describe("The steps after a failed one are skipped"),
  seconds: z.number().nullable().describe("When it passed or failed, counted from the start of the test"),
  problem: z.string().nullable().describe("Why it failed, and what to do"),
});
export type TrialStep = z.infer<typeof TrialStep>;

/** How a test of one model with one agent stands. */
export const ProviderTrial = z.object({
  provider: z.string(),
  model: z.string(),
  agent: z.string(),
  scripted: z.boolean().describe("No real model is asked"),
  state: z.enum(["running", "passed", "failed"]),
  activity: z.string().nullable().describe("What a running test waits for"),
  steps: z.array(TrialStep),
  warnings: z.array(z.string()).describe("What the thread of a task would have been told"),
  reply: z.string().nullable().describe("The agent's closing message"),
  seconds: z.number(),
  usage: Usage,
});
export type ProviderTrial = z.infer<typeof ProviderTrial>;

export const providerTrialApi = {
  run: route({
    method: "POST",
    path: "/providers/:provider/test",
    summary:
      "Give a model and an agent a tiny job in a sandbox. Each line of the reply is the whole report so far, and hanging up ends the test",
    access: may("administer", "installation"),
    body: NewProviderTrial,
    response: "application/x-ndjson",
  }),
};

/** Runs a test, tells `onReport` of each report as it arrives, and resolves with the last. */
export async function runProviderTrial(
  client: Pick<Client, "fetch">,
  input: Input<typeof providerTrialApi.run>,
  onReport: (report: ProviderTrial) => void,
): Promise<ProviderTrial> {
  const { body } = await client.fetch(providerTrialApi.run, input);
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (;;) {
    const text = (await reader?.read().catch(() => undefined))?.value;
    input.signal?.throwIfAborted();
    if (text === undefined) throw new Error("The server went away before the test had ended. Run it again.");
    const lines = (unread + text).split("\n");
    unread = lines.pop() ?? "";
    for (const line of lines) {
      const report = ProviderTrial.parse(JSON.parse(line));
      onReport(report);
      if (report.state !== "running") return report;
    }
  }
}

export const SCRIPTED_TRIAL_NOTE = "The model is scripted: this tests the sandbox and the agent, and no real model.";

/** Its time, tokens and cost. */
export function describeTrialSpending({ seconds, usage, scripted }: ProviderTrial): string {
  const spent = `${seconds.toFixed(1)} s, ${formatCount(usage.total)} tokens`;
  if (usage.cost !== null) return `${spent}, ${formatCost(usage.cost)}`;
  if (usage.total === 0) return spent;
  return `${spent}, ${scripted ? "no cost" : "cost unknown (the model has no price)"}`;
}

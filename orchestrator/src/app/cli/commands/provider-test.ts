import {
  describeTrialSpending,
  findAgent,
  type ProviderTrial,
  runProviderTrial,
  SCRIPTED_TRIAL_NOTE,
  TRIAL_SECONDS,
  trialStepLabels,
} from "@deskhand/protocol";
import type { Command } from "commander";
import { UserError } from "../../../base/errors.ts";
import { parseSeconds } from "../../client/input.ts";
import type { Context } from "../console/context.ts";
import { oneLine } from "../console/harmless.ts";

interface Options {
  model?: string;
  agent?: string;
  timeout?: number;
}

export function addProviderTest(provider: Command, { output, server }: Context): void {
  provider
    .command("test <name>")
    .description("Give a model and an agent a tiny job in a sandbox, and report each step")
    .option("--model <name>", "by default, the provider's own")
    .option("--agent <name>", "by default, the default agent")
    .option("--timeout <seconds>", `fail after this long; by default, ${TRIAL_SECONDS}`, parseSeconds)
    .action(async (name: string, { model, agent, timeout }: Options) => {
      const told = new Set<string>();
      const input = { provider: name, body: { model, agent, timeoutSeconds: timeout } };
      const report = await runProviderTrial(server(), input, (soFar) => {
        for (const line of linesOf(soFar)) if (!told.has(line) && told.add(line)) output.tell(line);
      });
      for (const warning of report.warnings) output.warn(warning);
      output.result(report, describeEnd);
      const failed = report.steps.find(({ state }) => state === "failed");
      if (failed) throw new UserError("test_failed", `"${trialStepLabels[failed.name]}" failed. ${failed.problem}`);
    });
}

/** What can be said so far. A later report only adds to it. */
function linesOf({ provider, model, agent, scripted, steps, activity }: ProviderTrial): string[] {
  const lines = [`Testing ${model} from "${provider}" with ${findAgent(agent)?.label ?? agent}.`];
  if (scripted) lines.push(SCRIPTED_TRIAL_NOTE);
  for (const { name, state, seconds } of steps) {
    const time = seconds === null ? "" : `${seconds.toFixed(1).padStart(6)} s`;
    if (state !== "waiting") lines.push(`${state.padEnd(8)}${trialStepLabels[name].padEnd(18)}${time}`.trimEnd());
  }
  if (activity) lines.push(`${"".padEnd(8)}${oneLine(activity)}`);
  return lines;
}

function describeEnd(report: ProviderTrial): string {
  const said = report.state === "failed" && report.reply ? `The agent said: ${oneLine(report.reply)}\n` : "";
  return `${said}The test ${report.state}: ${describeTrialSpending(report)}.`;
}

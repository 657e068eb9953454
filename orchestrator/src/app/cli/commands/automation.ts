import {
  type Automation,
  type AutomationChange,
  type AutomationRun,
  automationApi,
  defaultAutomationSettings,
  describeBudget,
  describeTriggers,
  formatInZone,
  runLabels,
  type SavedAutomation,
  triggerLabels,
} from "@deskhand/protocol";
import { type Command, InvalidArgumentError } from "commander";
import { UserError } from "../../../base/errors.ts";
import { allowDashText, confirm, textArgument } from "../../client/input.ts";
import type { Context } from "../console/context.ts";
import { fields, listOr, when } from "../console/output.ts";
import { withChoice } from "./task-compare.ts";

type Options = Omit<AutomationChange, "skipPlan"> & { plan?: boolean };

const TEXT = "the prompt, or - to read standard input";
const { budgetTokens, runsPerDay, timezone } = defaultAutomationSettings;

function parseNumber(text: string): number | "" {
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text);
  if (text === "") return text;
  throw new InvalidArgumentError("Expected a plain number, such as 20.");
}

function withSettings(command: Command): Command {
  return withChoice(command, "the project's")
    .option("--cron <expression>", 'run on a schedule, such as "0 3 * * 1-5"')
    .option("--timezone <zone>", "the schedule's zone, such as Europe/Berlin; by default, UTC")
    .option("--hook", "run when another system calls its address")
    .option("--label <label>", "run when an issue gets this label")
    .option("--mention <handle>", "run when an issue or a pull request mentions this, such as @deskhand")
    .option("--base <branch>", "the branch to start from and merge into; by default, the project's base branch")
    .option("--pull-request", "open a pull request once the project's checks pass")
    .option("--budget-tokens <count>", `for each run; by default, ${budgetTokens}`, parseNumber)
    .option("--budget-cost <dollars>", "for each run", parseNumber)
    .option("--runs-per-day <count>", `the most runs in any 24 hours; by default, ${runsPerDay}`, parseNumber);
}

/** An empty value takes a setting away. One that every automation has goes back to its default. */
function changeOf({ plan, ...options }: Options): AutomationChange {
  const usual: Record<string, unknown> = { timezone, runsPerDay };
  const given = Object.entries(options).map(([key, value]) => [key, value === "" ? (usual[key] ?? null) : value]);
  return { ...Object.fromEntries(given), ...(plan !== undefined && { skipPlan: !plan }) };
}

export function addAutomation(program: Command, { show, server, output, args }: Context): void {
  const command = program.command("automation").description("Start tasks on a schedule, a call, a label or a mention");

  withSettings(allowDashText(command.command("add"), args))
    .description(automationApi.add.summary)
    .argument("<project>")
    .argument("<name>")
    .argument("<text>", TEXT)
    .option("--no-plan", "go straight to the implementation")
    .action(async (project: string, name: string, text: string, options: Options) => {
      const body = { ...changeOf(options), name, prompt: await textArgument(text) };
      await show(automationApi.add, { project, body }, describe);
    });

  withSettings(allowDashText(command.command("set"), args))
    .description(`${automationApi.update.summary}. An empty value takes a setting away`)
    .argument("<project>")
    .argument("<name>")
    .argument("[text]", TEXT)
    .option("--name <name>", "its new name")
    .option("--plan", "plan first")
    .option("--no-plan", "go straight to the implementation")
    .option("--no-hook", "take its address away")
    .option("--no-pull-request", "open no pull request")
    .action(async (project: string, automation: string, text: string | undefined, options: Options) => {
      const body = { ...changeOf(options), prompt: text && (await textArgument(text)) };
      await show(automationApi.update, { project, automation, body }, describe);
    });

  command
    .command("list <project>")
    .description(automationApi.list.summary)
    .action((project: string) => show(automationApi.list, { project }, describeAll));

  command
    .command("runs <project> <name>")
    .description(automationApi.runs.summary)
    .action((project: string, automation: string) => show(automationApi.runs, { project, automation }, describeRuns));

  command
    .command("run <project> <name>")
    .description(automationApi.run.summary)
    .option("--again <run>", "queue this failed run again, with what its trigger brought")
    .action(async (project: string, automation: string, { again }: { again?: string }) => {
      const run = await (again
        ? server().call(automationApi.again, { project, automation, run: again })
        : server().call(automationApi.run, { project, automation, body: {} }));
      if (run.state === "failed") throw new UserError("run_failed", run.reason ?? "The run failed.");
      output.result(run, ({ task, reason }) => (task ? `Started the task ${task.id}.` : `It waits. ${reason ?? ""}`));
    });

  command
    .command("drop <project> <name> <run>")
    .description(automationApi.drop.summary)
    .option("--yes", "do not ask")
    .action(async (project: string, automation: string, run: string, options: { yes?: boolean }) => {
      await confirm(`drop the run ${run}, with what its trigger brought`, options);
      await show(automationApi.drop, { project, automation, run }, () => "Dropped it.");
    });

  for (const action of ["pause", "resume", "rotate"] as const) {
    command
      .command(`${action} <project> <name>`)
      .description(automationApi[action].summary)
      .action((project: string, automation: string) => show(automationApi[action], { project, automation }, describe));
  }

  command
    .command("remove <project> <name>")
    .description(automationApi.remove.summary)
    .option("--yes", "do not ask")
    .action(async (project: string, automation: string, options: { yes?: boolean }) => {
      await confirm(`delete the automation ${automation} and its runs, those that wait included`, options);
      await show(automationApi.remove, { project, automation }, () => `Removed ${automation}.`);
    });
}

function describe(automation: Automation & Partial<SavedAutomation>): string {
  const { name, timezone, nextRuns, secret } = automation;
  const standing = fields([
    ["Automation", name],
    ["Runs", describeTriggers(automation)],
    [
      "Next runs",
      nextRuns
        .map((at) => formatInZone(at, timezone))
        .slice(0, 3)
        .join("; "),
    ],
    ["Paused", automation.paused],
    ["Problem", automation.problem],
    ["Plan", automation.skipPlan ? "none" : "waits for approval"],
    ["Pull request", automation.pullRequest ? "opened once the checks pass" : null],
    ["Budget", describeBudget({ tokens: automation.budgetTokens, cost: automation.budgetCost })],
    ["Rate limit", `${automation.runsPerDay} in 24 hours`],
    ["Address", automation.address],
    ["Secret", secret],
    ["With the secret", automation.url],
  ]);
  return secret ? `${standing}\n\nCopy the secret now. It is not shown again.` : standing;
}

function describeAll(all: Automation[]): string {
  const row = (each: Automation) => [
    each.name,
    describeTriggers(each),
    each.nextRuns[0] ? formatInZone(each.nextRuns[0], each.timezone) : "",
    each.lastRun ? runLabels[each.lastRun.state] : "",
    each.paused ? `Paused. ${each.paused}` : (each.problem ?? ""),
  ];
  const empty = 'No automations. Add one with "deskhand automation add PROJECT NAME TEXT".';
  return listOr(empty, ["NAME", "RUNS", "NEXT", "LAST"], all.map(row));
}

function describeRuns(runs: AutomationRun[]): string {
  const row = ({ id, createdAt, trigger, state, times, task, reason }: AutomationRun) => [
    id,
    when(createdAt),
    triggerLabels[trigger],
    runLabels[state] + (times > 1 ? ` ${times} times` : ""),
    task?.id ?? "",
    reason ?? "",
  ];
  return listOr("It has not run yet.", ["RUN", "WHEN", "TRIGGER", "STATE", "TASK"], runs.map(row));
}

import {
  type Budget,
  describeBudget,
  FIRST_PERSON,
  formatCost,
  formatCount,
  OPINIONS_TURN,
  type Price,
  type ProjectUsage,
  type SourcedPrice,
  sourceLabels,
  type TaskUsage,
  type Usage,
  usageApi,
} from "@deskhand/protocol";
import { type Command, InvalidArgumentError } from "commander";
import { UserError } from "../../../base/errors.ts";
import type { Context } from "../console/context.ts";
import { listOr, table } from "../console/output.ts";

export function amount(text: string): number {
  if (!/^\d+(\.\d+)?$/.test(text)) throw new InvalidArgumentError("Give a plain number, such as 500000 or 2.5.");
  return Number(text);
}

const limit = (text: string) => (text === "project" ? text : amount(text));

export function addTaskUsage(task: Command, { show }: Context): void {
  task
    .command("usage <id>")
    .description(usageApi.task.summary)
    .action((id: string) => show(usageApi.task, { task: id }, describeTaskUsage));

  task
    .command("budget <id>")
    .description("Set a task's own budget. A paused task goes on if there is now room")
    .option("--tokens <count>", 'the most tokens in all, or "project" to take the project\'s', limit)
    .option("--cost <dollars>", 'the most US dollars in all, or "project"', limit)
    .action(async (id: string, options: Partial<Record<keyof Budget, number | "project">>) => {
      const [tokens, cost] = [options.tokens, options.cost].map((given) => (given === "project" ? null : given));
      if (tokens === undefined && cost === undefined) throw new UserError("usage", "Give --tokens or --cost.");
      await show(usageApi.setBudget, { task: id, body: { tokens, cost } }, describeStanding);
    });
}

export function addProjectUsage(parent: Command, { show }: Context): void {
  parent
    .command("usage <name>")
    .description(usageApi.project.summary)
    .action((project: string) => show(usageApi.project, { project }, describeProjectUsage));
}

export function addPrice(program: Command, { show }: Context): void {
  const price = program.command("price").description("Say what models cost, in US dollars for a million tokens");
  price
    .command("set <provider> <model>")
    .description(usageApi.setPrice.summary)
    .requiredOption("--input <dollars>", "for the prompt", amount)
    .requiredOption("--output <dollars>", "for the reply, reasoning included", amount)
    .option("--cache-read <dollars>", "by default, as for input", amount)
    .option("--cache-write <dollars>", "by default, as for input", amount)
    .action((provider: string, model: string, rates: Omit<Price, "provider" | "model">) =>
      show(usageApi.setPrice, { body: { provider, model, ...rates } }, (set) => describePrices([set])),
    );
  price
    .command("list")
    .description(usageApi.prices.summary)
    .action(() => show(usageApi.prices, {}, describePrices));
  price
    .command("remove <provider> <model>")
    .description(usageApi.removePrice.summary)
    .action((provider: string, model: string) =>
      show(usageApi.removePrice, { query: { provider, model } }, () => "Removed."),
    );
}

function usageTable(heading: string, rows: [string, Usage][]): string {
  const cells = ({ input, cacheRead, cacheWrite, output, estimated, total, cost, unpriced }: Usage) => [
    ...[input, cacheRead, cacheWrite, output, estimated, total].map(formatCount),
    cost === null ? "no price" : `${formatCost(cost)}${unpriced > 0 ? " or more" : ""}`,
  ];
  return table([
    [heading, "INPUT", "CACHE READ", "CACHE WRITE", "OUTPUT", "ESTIMATED", "TOTAL", "COST"],
    ...rows.map(([label, usage]) => [label, ...cells(usage)]),
  ]);
}

function describeStanding({ budget, paused, pausedForMonth }: TaskUsage): string {
  const next = pausedForMonth ? "a person has reached their monthly budget" : 'raise it with "deskhand task budget"';
  return `Budget: ${describeBudget(budget)}.${paused ? ` The task is paused: ${next}.` : ""}`;
}

function describeTaskUsage(report: TaskUsage): string {
  const turns = report.turns.map(({ number, usage }): [string, Usage] => [
    number === OPINIONS_TURN ? "Second opinions" : String(number),
    usage,
  ]);
  return `${usageTable("TURN", [...turns, ["All", report.usage]])}\n\n${describeStanding(report)}`;
}

function describeProjectUsage({ usage, models, tasks, people }: ProjectUsage): string {
  const byModel = models.map((row): [string, Usage] => [`${row.model} (${row.provider})`, row.usage]);
  const byTask = tasks.map((row): [string, Usage] => [`#${row.number} ${row.title.slice(0, 40)}`, row.usage]);
  const byPerson = people.map((row): [string, Usage] => [row.person?.name ?? "Nobody", row.usage]);
  const isTeam = people.some(({ person }) => person && person.id !== FIRST_PERSON);
  const tables = [usageTable("MODEL", [...byModel, ["All", usage]]), usageTable("TASK", byTask)];
  return [...tables, ...(isTeam ? [usageTable("PERSON", byPerson)] : [])].join("\n\n");
}

function describePrices(prices: SourcedPrice[]): string {
  const none = 'No prices. Set one with "deskhand price set PROVIDER MODEL --input N --output N".';
  const row = ({ provider, model, input, cacheRead, cacheWrite, output, source }: SourcedPrice) => [
    provider,
    model,
    ...[input, cacheRead ?? input, cacheWrite ?? input, output].map(formatCost),
    sourceLabels[source],
  ];
  return listOr(none, ["PROVIDER", "MODEL", "INPUT", "CACHE READ", "CACHE WRITE", "OUTPUT", "SOURCE"], prices.map(row));
}

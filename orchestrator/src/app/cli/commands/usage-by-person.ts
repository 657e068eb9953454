import { type Budget, describeBudget, formatCost, formatCount, type PersonUsage, usageApi } from "@deskhand/protocol";
import type { Command } from "commander";
import { UserError } from "../../../base/errors.ts";
import type { Context } from "../console/context.ts";
import { table } from "../console/output.ts";
import { amount } from "./usage.ts";

const MONTH = ["--month <month>", "such as 2027-01; by default, this one"] as const;
const limit = (text: string) => (text === "none" ? text : amount(text));

export function addUsageByPerson(program: Command, { show }: Context): void {
  const usage = program.command("usage").description("See what people use in a month, and limit it");

  usage
    .command("mine")
    .description(usageApi.own.summary)
    .option(...MONTH)
    .action((query: { month?: string }) => show(usageApi.own, { query }, (own) => describePeople([own])));

  usage
    .command("people")
    .description(usageApi.people.summary)
    .option(...MONTH)
    .action((query: { month?: string }) => show(usageApi.people, { query }, describePeople));

  usage
    .command("budget <user>")
    .description("Set a person's monthly budget. Their paused tasks go on if there is now room")
    .option("--tokens <count>", 'the most tokens in a month, or "none"', limit)
    .option("--cost <dollars>", 'the most US dollars in a month, or "none"', limit)
    .action(async (user: string, options: Partial<Record<keyof Budget, number | "none">>) => {
      const [tokens, cost] = [options.tokens, options.cost].map((given) => (given === "none" ? null : given));
      if (tokens === undefined && cost === undefined) throw new UserError("usage", "Give --tokens or --cost.");
      await show(usageApi.setMonthlyBudget, { user, body: { tokens, cost } }, (set) => describePeople([set]));
    });
}

function describePeople(people: PersonUsage[]): string {
  const row = ({ person, month, usage: { total, cost, unpriced }, budget, reached }: PersonUsage) => [
    person.name,
    month,
    formatCount(total),
    cost === null ? "" : `${formatCost(cost)}${unpriced > 0 ? " or more" : ""}`,
    `${describeBudget(budget)}${reached ? " (reached)" : ""}`,
  ];
  return table([["PERSON", "MONTH", "TOKENS", "COST", "BUDGET"], ...people.map(row)]);
}

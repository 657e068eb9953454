import * as z from "zod";
import { Person } from "./roles.ts";
import { Done, may, route } from "./route.ts";

export const Tokens = z.object({
  input: z.int().describe("Prompt tokens that were neither read from the provider's cache nor written to it"),
  cacheRead: z.int(),
  cacheWrite: z.int(),
  output: z.int().describe("Reasoning included"),
});
export type Tokens = z.infer<typeof Tokens>;

export const Usage = Tokens.extend({
  estimated: z.int().describe("Deskhand's guess at tokens that the provider did not report, as when a reply is cut"),
  total: z.int().describe("The five above together. A budget counts this"),
  requests: z.int(),
  cost: z.number().nullable().describe("In US dollars, at the present prices. Null when no token has a price"),
  unpriced: z.int().describe("Tokens of models with no price, which the cost leaves out"),
});
export type Usage = z.infer<typeof Usage>;

export const Budget = z.object({
  tokens: z.int().min(1).max(1e12).nullable(),
  cost: z.number().positive().max(1e9).nullable().describe("In US dollars"),
});
export type Budget = z.infer<typeof Budget>;

const ModelName = z.object({ provider: z.string().min(1).max(60), model: z.string().min(1).max(200) });
const ModelUsage = ModelName.extend({ usage: Usage });

/** Stands for a turn, in what a task's reviewers have used. */
export const OPINIONS_TURN = -1;

export const TaskUsage = z.object({
  usage: Usage,
  budget: Budget.describe("The limits in force"),
  ownBudget: Budget.describe("Those that replace the project's"),
  paused: z.boolean(),
  pausedForMonth: z.boolean().describe("It is a person's monthly budget that has paused it, and not its own"),
  models: z.array(ModelUsage),
  turns: z
    .array(
      z.object({
        number: z.int().describe("0 is before the first turn, and -1 is second opinions"),
        message: z.string(),
        people: z.array(Person).describe("Whom it is charged to. Only second opinions have more than one"),
        usage: Usage,
      }),
    )
    .describe("The last 200, oldest first"),
});
export type TaskUsage = z.infer<typeof TaskUsage>;

export const ProjectUsage = z.object({
  usage: Usage.describe("Deleted tasks included"),
  models: z.array(ModelUsage),
  tasks: z
    .array(z.object({ id: z.string(), number: z.int(), title: z.string(), usage: Usage }))
    .describe("The 50 that used most"),
  people: z
    .array(z.object({ person: Person.nullable(), usage: Usage }))
    .describe("Null is nobody, as for what is older than people"),
});
export type ProjectUsage = z.infer<typeof ProjectUsage>;

const Month = z
  .string()
  .max(7)
  .regex(/^\d{4}-(0[1-9]|1[0-2])$/, "Give a month as a year and a number, such as 2027-01");
const InMonth = z.object({ month: Month.optional().describe("A calendar month in UTC. By default, this one") });

export const PersonUsage = z.object({
  person: Person,
  month: z.string(),
  usage: Usage.describe("Over all projects, deleted ones included"),
  budget: Budget.describe("For each month, as it is now"),
  reached: z.boolean(),
});
export type PersonUsage = z.infer<typeof PersonUsage>;

const Rate = z.number().min(0).max(1e6);
/** US dollars for a million tokens. */
export const Price = ModelName.extend({
  input: Rate,
  output: Rate,
  cacheRead: Rate.nullable().default(null).describe("Null takes the price of input"),
  cacheWrite: Rate.nullable().default(null).describe("Null takes the price of input"),
});
export type Price = z.infer<typeof Price>;
export type Rates = Omit<Price, "provider" | "model">;

/** The price in force: a person's, else the service's, else the catalogue's. */
export const SourcedPrice = Price.extend({ source: z.enum(["person", "service", "catalogue"]) });
export type SourcedPrice = z.infer<typeof SourcedPrice>;

/** The calendar month in UTC, such as 2027-01. */
export const monthOf = (moment: Date): string => moment.toISOString().slice(0, 7);

export function formatCount(count: number): string {
  return count.toLocaleString("en");
}

/** Cents, and two more places for what cents would hide. */
export function formatCost(dollars: number): string {
  const maximumFractionDigits = dollars < 1 ? 4 : 2;
  return dollars.toLocaleString("en", { style: "currency", currency: "USD", maximumFractionDigits });
}

export function describeRates({ input, output, cacheRead, cacheWrite }: Rates): string {
  const rates = Object.entries({ input, output, "cache read": cacheRead, "cache write": cacheWrite });
  return rates.flatMap(([name, rate]) => (rate === null ? [] : `${formatCost(rate)} ${name}`)).join(" · ");
}

export function describeBudget({ tokens, cost }: Budget): string {
  return [tokens && `${formatCount(tokens)} tokens`, cost && formatCost(cost)].filter(Boolean).join(" or ") || "none";
}

export const usageApi = {
  task: route({
    method: "GET",
    path: "/tasks/:task/usage",
    summary: "Show a task's tokens and cost, by turn, and its budget",
    access: may("read", "task"),
    response: TaskUsage,
  }),
  project: route({
    method: "GET",
    path: "/projects/:project/usage",
    summary: "Show a project's tokens and cost, by model, by task and by person",
    access: may("read", "project"),
    response: ProjectUsage,
  }),
  setBudget: route({
    method: "PATCH",
    path: "/tasks/:task/budget",
    summary: "Set a task's own budget. Null takes the project's. A paused task goes on if there is now room",
    access: may("work", "task"),
    body: Budget.partial(),
    response: TaskUsage,
  }),
  own: route({
    method: "GET",
    path: "/me/usage",
    summary: "Show your tokens and cost in a month, and your monthly budget",
    access: may("read", "account"),
    query: InMonth,
    response: PersonUsage,
  }),
  people: route({
    method: "GET",
    path: "/usage",
    summary: "Show each person's tokens and cost in a month, and their monthly budget",
    access: may("administer", "installation"),
    query: InMonth,
    response: z.array(PersonUsage),
  }),
  setMonthlyBudget: route({
    method: "PATCH",
    path: "/users/:user/budget",
    summary: "Set a person's monthly budget. Null is no limit. Their paused tasks go on if there is now room",
    access: may("administer", "installation"),
    body: Budget.partial(),
    response: PersonUsage,
  }),
  prices: route({
    method: "GET",
    path: "/prices",
    summary: "List the prices of models",
    access: may("read", "installation"),
    response: z.array(SourcedPrice),
  }),
  setPrice: route({
    method: "PUT",
    path: "/prices",
    summary: "Set a model's price, in US dollars for a million tokens",
    access: may("administer", "installation"),
    body: Price,
    response: SourcedPrice,
  }),
  removePrice: route({
    method: "DELETE",
    path: "/prices",
    summary: "Forget the price that a person set for a model",
    access: may("administer", "installation"),
    query: ModelName,
    response: Done,
  }),
};

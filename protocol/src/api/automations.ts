import * as z from "zod";
import { Done, may, route, Timestamp } from "./route.ts";
import { AutomationRun } from "./runs.ts";
import { Keyed, MessageText, NewTask } from "./tasks.ts";
import { Budget } from "./usage.ts";

export const MAX_AUTOMATIONS = 50;

const Line = (most: number) =>
  z
    .string()
    .trim()
    .min(1)
    .max(most)
    .regex(/^[^\p{Cc}\p{Cs}]*$/u, "Give one line of plain text");

export const AutomationName = Line(100).refine((name) => !/^\.\.?$/.test(name), "A name cannot be . or ..");
const Cron = Line(200).describe("Minute, hour, day of the month, month and day of the week, such as 0 3 * * 1-5");
const Zone = Line(100).describe("Such as Europe/Berlin");

/** It may have several triggers, or none and be run by hand. */
export const AutomationSettings = z.object({
  prompt: MessageText.max(100_000, "An automation's prompt holds at most 100,000 characters"),
  skipPlan: z.boolean(),
  base: NewTask.shape.base.unwrap().nullable().describe("Null takes the project's, as for the next three"),
  agent: Line(60).nullable(),
  provider: Line(60).nullable(),
  model: Line(200).nullable(),
  cron: Cron.nullable(),
  timezone: Zone,
  hook: z.boolean().describe("Whether it has an address that another system can call"),
  label: Line(100).nullable().describe("Putting this label on an issue starts a run"),
  mention: z
    .string()
    .trim()
    .max(100)
    .regex(/^@\w([\w.-]*\w)?$/, "Give a handle such as @deskhand")
    .nullable()
    .describe("Writing this in an issue or a pull request starts a run"),
  budgetTokens: Budget.shape.tokens.describe("For each run. The project's budget holds if it is lower"),
  budgetCost: Budget.shape.cost.describe("Likewise, in US dollars"),
  runsPerDay: z.int().min(1).max(1440).describe("The most runs that start in any 24 hours"),
  pullRequest: z.boolean().describe("Whether a run opens a pull request once the project's checks pass"),
});
export type AutomationSettings = z.infer<typeof AutomationSettings>;

export const defaultAutomationSettings: Omit<AutomationSettings, "prompt"> = {
  skipPlan: false,
  base: null,
  agent: null,
  provider: null,
  model: null,
  cron: null,
  timezone: "UTC",
  hook: false,
  label: null,
  mention: null,
  budgetTokens: 10_000_000,
  budgetCost: null,
  runsPerDay: 50,
  pullRequest: false,
};

export const AutomationChange = AutomationSettings.extend({ name: AutomationName }).partial();
export type AutomationChange = z.infer<typeof AutomationChange>;
export const NewAutomation = AutomationChange.required({ name: true, prompt: true });
export type NewAutomation = z.infer<typeof NewAutomation>;

export const Automation = AutomationSettings.extend({
  id: z.string(),
  projectId: z.string(),
  name: z.string(),
  maker: z.object({ id: z.string(), name: z.string() }).describe("Who last edited it. Its tasks are theirs"),
  paused: z.string().nullable().describe("Why it is paused"),
  problem: z.string().nullable().describe("Why its labels and mentions cannot be read from the forge"),
  schedule: z.string().nullable().describe("The schedule in words"),
  nextRuns: z.array(Timestamp),
  address: z.string().nullable().describe("Where signed deliveries go. It holds no secret"),
  waiting: z.int().describe("How many runs wait to start"),
  lastRun: AutomationRun.nullable(),
});
export type Automation = z.infer<typeof Automation>;

export const SavedAutomation = Automation.extend({
  secret: z.string().nullable().describe("Shown once, when an address is added or its secret is rotated"),
  url: z.string().nullable().describe("The address with that secret in it, for a sender that cannot sign"),
});
export type SavedAutomation = z.infer<typeof SavedAutomation>;

export const PausedAutomation = Automation.pick({ id: true, projectId: true, name: true, paused: true });
export type PausedAutomation = z.infer<typeof PausedAutomation>;

/** What starts it, a few words for each trigger. */
export function describeTriggers({ schedule, timezone, hook, label, mention }: Automation): string {
  const triggers = [
    schedule && `${schedule} (${timezone})`,
    hook && "When its address is called",
    label && `On the label ${label}`,
    mention && `On a mention of ${mention}`,
  ];
  return triggers.filter(Boolean).join(" · ") || "Only by hand";
}

/** A moment on the clock of a schedule's zone. */
export function formatInZone(at: string | Date, timeZone: string, length: "short" | "long" = "long"): string {
  const day = length === "long" ? ({ weekday: "short", year: "numeric" } as const) : {};
  return new Date(at).toLocaleString("en-GB", {
    ...day,
    day: "numeric",
    month: "short",
    hour: "2-digit",
    minute: "2-digit",
    timeZone,
  });
}

const ONE = "/projects/:project/automations/:automation";

export const automationApi = {
  list: route({
    method: "GET",
    path: "/projects/:project/automations",
    summary: "List a project's automations",
    access: may("read", "project"),
    response: z.array(Automation),
  }),
  needs: route({
    method: "GET",
    path: "/needs/automations",
    summary: "List the automations that have paused themselves, and wait for you",
    access: may("read", "self"),
    response: z.array(PausedAutomation),
  }),
  add: route({
    method: "POST",
    path: "/projects/:project/automations",
    summary: "Add an automation: a prompt, and the triggers that start a task from it",
    access: may("maintain", "project"),
    body: NewAutomation,
    response: SavedAutomation,
  }),
  schedule: route({
    method: "GET",
    path: "/projects/:project/schedule",
    summary: "Say a schedule in words, with its next runs, or why it is refused",
    access: may("read", "project"),
    query: z.object({ cron: Cron, timezone: Zone.default("UTC") }),
    response: z.object({ schedule: z.string(), nextRuns: z.array(Timestamp) }),
  }),
  update: route({
    method: "PATCH",
    path: ONE,
    summary: "Change an automation, and become its maker",
    access: may("maintain", "project"),
    body: AutomationChange,
    response: SavedAutomation,
  }),
  remove: route({
    method: "DELETE",
    path: ONE,
    summary: "Delete an automation with its list of runs, those that wait included. Its tasks stay",
    access: may("maintain", "project"),
    response: Done,
  }),
  pause: route({
    method: "POST",
    path: `${ONE}/pause`,
    summary: "Pause an automation. Its schedule stops, and other triggers wait",
    access: may("work", "project"),
    response: Automation,
  }),
  resume: route({
    method: "POST",
    path: `${ONE}/resume`,
    summary: "Resume an automation, and become its maker",
    access: may("maintain", "project"),
    response: Automation,
  }),
  rotate: route({
    method: "POST",
    path: `${ONE}/rotate`,
    summary: "Give an automation's address a new secret. The old one stops working at once",
    access: may("maintain", "project"),
    response: SavedAutomation,
  }),
  runs: route({
    method: "GET",
    path: `${ONE}/runs`,
    summary: "List an automation's runs, newest first",
    access: may("read", "project"),
    query: z.object({ limit: z.coerce.number<number>().int().min(1).max(1000).default(100) }),
    response: z.array(AutomationRun),
  }),
  run: route({
    method: "POST",
    path: `${ONE}/runs`,
    summary: "Run an automation now, even if it is paused or at its rate limit",
    access: may("work", "project"),
    body: Keyed,
    response: AutomationRun,
  }),
  again: route({
    method: "POST",
    path: `${ONE}/runs/:run/again`,
    summary: "Queue a failed run again, with what its trigger brought",
    access: may("work", "project"),
    response: AutomationRun,
  }),
  drop: route({
    method: "DELETE",
    path: `${ONE}/runs/:run`,
    summary: "Drop a run that waits, with what its trigger brought",
    access: may("work", "project"),
    response: Done,
  }),
  deliver: route({
    method: "POST",
    path: "/hooks/:hook",
    summary:
      "An automation's address. It takes that automation's secret or a signature, and attaches the body to a run",
    access: "public",
    query: z.object({ secret: z.string().max(200).optional() }),
    upload: true,
    response: z.object({
      run: z.string().nullable().describe("Null for GitHub's ping, which starts nothing"),
      repeated: z.boolean().describe("It had been delivered before, and made no other run"),
    }),
  }),
};

import * as z from "zod";
import { ChecklistItem } from "./checklist.ts";
import { ThreadFile } from "./files.ts";
import { Commit, may, route } from "./route.ts";
import { Task } from "./tasks.ts";
import { formatCost, formatCount, Usage } from "./usage.ts";
import { Warnings } from "./warnings.ts";

/** The gravest first, which is the order in which findings are listed. */
export const FindingLevel = z.enum(["problem", "pending", "caution", "good"]);
export type FindingLevel = z.infer<typeof FindingLevel>;

/** One thing that a reviewer should know before anything else. */
export const Finding = z.object({
  kind: z.enum([
    "checks",
    "unchecked",
    "own_run",
    "claim",
    "caveat",
    "turn",
    "conflict",
    "warnings",
    "uncommitted",
    "checklist",
  ]),
  level: FindingLevel,
  text: z.string().describe("Deskhand's own words"),
  quote: z.string().nullable().describe("What it is about, which the agent wrote or named"),
});
export type Finding = z.infer<typeof Finding>;

/** A test, linter or build that the agent ran in its own sandbox, as it last ended. */
export const OwnRun = z.object({
  command: z.string(),
  result: z.enum(["succeeded", "failed", "unfinished", "unclear"]).describe("`unclear`: its exit status was hidden"),
});
export type OwnRun = z.infer<typeof OwnRun>;

export const ownRunResults: Record<OwnRun["result"], string> = {
  succeeded: "succeeded",
  failed: "failed",
  unfinished: "did not finish",
  unclear: "hid its exit status",
};

const Seen = z.object({
  checks: Task.shape.checks,
  changes: z.array(
    z.object({
      repository: z.string(),
      head: Commit.nullable(),
      commits: z.int(),
      files: z.int(),
      additions: z.int(),
      deletions: z.int(),
      uncommitted: z.int().describe("How many files have changes that a merge would leave behind"),
    }),
  ),
  warnings: Warnings,
  hosts: z.array(z.object({ host: z.string(), reached: z.boolean().describe("False if it was always refused") })),
  usage: Usage,
});

const Reported = z.object({
  message: z.string().nullable().describe("Its closing message. Null while it works"),
  checklist: z.array(ChecklistItem).describe("The first 200 items"),
  runs: z.array(OwnRun).describe("The last 15, oldest first"),
  screenshots: z.array(ThreadFile).describe("The last 6, oldest first"),
});

export const Summary = z.object({
  verdict: z.object({ level: FindingLevel, text: z.string() }),
  findings: z.array(Finding).describe("The grounds for the verdict, the gravest first"),
  asked: z.array(z.string()).describe("A person's first message, and the last 10 after it. Long ones are cut"),
  seen: Seen.describe("What Deskhand saw for itself"),
  reported: Reported.describe("What comes from the agent or its sandbox, and could be made up"),
});
export type Summary = z.infer<typeof Summary>;

export const describeFinding = ({ text, quote }: Finding): string => (quote === null ? text : `${text} ${quote}`);

export function describeSpending({ total, cost, unpriced }: Usage): string {
  const tokens = `${formatCount(total)} tokens`;
  return cost === null ? tokens : `${unpriced > 0 ? "At least " : ""}${formatCost(cost)}, for ${tokens}`;
}

export const summaryApi = {
  show: route({
    method: "GET",
    path: "/tasks/:task/summary",
    summary: "Sum up a task's work for its review: a verdict, what Deskhand saw, and what the agent says",
    access: may("read", "task"),
    response: Summary,
  }),
};

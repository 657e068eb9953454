import * as z from "zod";
import { plural } from "./words.ts";

export const Check = z.object({
  name: z.string(),
  state: z.enum(["pending", "passed", "failed", "skipped"]),
  summary: z.string(),
  url: z.string().nullable(),
  stalled: z.boolean().optional().describe("It is pending, and a person must act on it or look at it on the forge"),
});
export type Check = z.infer<typeof Check>;

/** GitLab's merge requests go by this name too. */
export const PullRequest = z.object({
  repository: z.string(),
  state: z.enum(["opening", "open", "merged", "closed"]),
  number: z.int().nullable(),
  url: z.string().nullable(),
  checks: z.array(Check).describe("Of its newest commit"),
  review: z.enum(["none", "approved", "changes_requested"]).describe("By people with write access"),
  conflict: z.boolean(),
  rounds: z.int().describe("How often feedback has gone to the agent since a person last allowed it"),
  held: z.string().nullable().describe("Feedback that waits for a person's word, and why"),
  problem: z.string().nullable().describe("Why the forge could not be asked"),
  stuck: z.boolean().describe("The problem will not pass by itself"),
});
export type PullRequest = z.infer<typeof PullRequest>;

export const pullName = ({ repository, number }: Pick<PullRequest, "repository" | "number">): string =>
  number === null ? repository : `${repository}#${number}`;

/** The checks as one state and a few words. Null with none that count. */
export function sumUpChecks(checks: Check[]): { state: "pending" | "passed" | "failed"; text: string } | null {
  const counted = checks.filter(({ state }) => state !== "skipped");
  const count = (wanted: Check["state"]) => counted.filter(({ state }) => state === wanted).length;
  const all = plural(counted.length, "check");
  for (const state of ["failed", "pending", "passed"] as const) {
    if (count(state) === 0) continue;
    const some = count(state) === counted.length ? all : `${count(state)} of ${all}`;
    return { state, text: `${some} ${state}` };
  }
  return null;
}

import * as z from "zod";
import { QueryFlag } from "./bounds.ts";
import { Commit, may, route, Timestamp } from "./route.ts";
import { listOf } from "./words.ts";

export const MAX_CHECKS = 20;

/** A command of the project's, which Deskhand runs on each commit under review. */
export const ProjectCheck = z.object({
  name: z
    .string()
    .max(60, "A check's name has at most 60 characters")
    .regex(
      /^[A-Za-z0-9]([\w .:-]*\w)?$/,
      "A check's name is a word such as test or lint:css, of letters, digits, spaces and _ . : -",
    ),
  command: z
    .string()
    .max(8000, "A check's command has at most 8,000 characters")
    .regex(/\S/, "A check needs a command")
    .describe("For Bash, in the primary checkout. It passes if it exits with 0"),
});
export type ProjectCheck = z.infer<typeof ProjectCheck>;

/** `error`: Deskhand could not run it, so nothing is known about the commit. */
export const CheckState = z.enum(["queued", "running", "passed", "failed", "error"]);
export type CheckState = z.infer<typeof CheckState>;

/** One of a project's checks, on a task's commit. */
export const TaskCheck = z.object({
  name: z.string(),
  command: z.string(),
  state: CheckState,
  commit: Commit.describe("The first of `commits`, which is the primary repository's if the task changed that"),
  commits: z.record(z.string(), Commit).describe("By repository, for each that the task has commits in"),
  stale: z.boolean().describe("The branch has moved, or the project's checks have changed, so it no longer counts"),
  failsOnBase: z.boolean().describe("It also fails where the task left its base branch, so the task is not blamed"),
  exitCode: z.int().nullable(),
  reason: z.string().nullable().describe("Why it waits, failed or could not be run, as a sentence"),
  startedAt: Timestamp.nullable(),
  endedAt: Timestamp.nullable(),
});
export type TaskCheck = z.infer<typeof TaskCheck>;

/** Only the end of a long log is kept. The first check's also has the preparing of the sandbox. */
export const CheckLog = z.object({
  run: z.string().nullable().describe("Tells one run's log from the next one's"),
  text: z.string(),
  end: z.int().describe("How many characters the run has written"),
  running: z.boolean().describe("More is to come, since the check is under way or waits"),
});
export type CheckLog = z.infer<typeof CheckLog>;

export const isPending = ({ state }: Pick<TaskCheck, "state">): boolean => state === "queued" || state === "running";

/** What became of a check, to follow its name: "failed, as it does on the base branch". */
export function describeResult({ state, stale, failsOnBase }: TaskCheck): string {
  if (stale) return "is out of date";
  if (state === "failed" && failsOnBase) return "failed, as it does on the base branch";
  const words = { queued: "has yet to run", running: "is still running", error: "could not be run" };
  return state === "passed" || state === "failed" ? state : words[state];
}

/** What keeps a task's checks from having passed, as sentences. Null if they all have, or the project has none. */
export function describeUnmetChecks(wanted: Pick<ProjectCheck, "name">[], checks: TaskCheck[]): string | null {
  const byResult = new Map<string, string[]>();
  for (const { name } of wanted) {
    const check = checks.find((each) => each.name === name);
    const result = check ? describeResult(check) : "has yet to run";
    if (result !== "passed") byResult.set(result, [...(byResult.get(result) ?? []), name]);
  }
  const plural = (result: string) => result.replace(/^is/, "are").replace(/^has/, "have").replace("it does", "they do");
  const sentences = [...byResult].map(([result, names]) => {
    const list = listOf(names.map((name) => `“${name}”`));
    return names.length === 1 ? `The check ${list} ${result}.` : `The checks ${list} ${plural(result)}.`;
  });
  return sentences.join(" ") || null;
}

const Checks = z.array(TaskCheck);

export const checkApi = {
  list: route({
    method: "GET",
    path: "/tasks/:task/checks",
    summary: "List the results of a task's checks. There are none until it has commits",
    access: may("read", "task"),
    response: Checks,
  }),
  run: route({
    method: "POST",
    path: "/tasks/:task/checks",
    summary: "Run the checks again on the task's newest commit, unless they are under way. Returns at once",
    access: may("work", "task"),
    response: Checks,
  }),
  send: route({
    method: "POST",
    path: "/tasks/:task/checks/send",
    summary: "Send the failed checks and their logs to the agent, also those that fail on the base branch",
    access: may("work", "task"),
    response: Checks,
  }),
  log: route({
    method: "GET",
    path: "/tasks/:task/checks/:check/log",
    summary: "Read a check's log. With the `run` and `end` of an earlier reply, only what is new",
    access: may("read", "task"),
    query: z.object({
      base: QueryFlag.optional().describe("The log of its run on the base branch, which follows a failure"),
      run: z.string().max(100).optional(),
      end: z.coerce.number<number>().int().min(0).optional(),
    }),
    response: CheckLog,
  }),
};

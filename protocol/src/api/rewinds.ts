import * as z from "zod";
import { may, route } from "./route.ts";
import { Stage, Task } from "./tasks.ts";
import { Entry } from "./threads.ts";
import { TurnNumber } from "./turns.ts";
import { plural, someOf } from "./words.ts";

export const RewindPreview = z.object({
  before: z.int().nullable().describe("Null for an undo"),
  turns: z.int().describe("How many turns it abandons"),
  waiting: z.int().describe("How many messages are still to be delivered. It withdraws them"),
  stage: Stage.describe("Where the task will be"),
  messages: z.array(Entry).describe("A person's messages that began the turn, to be edited and sent again"),
  branches: z.array(
    z.object({
      repository: z.string(),
      by: z.enum(["reset", "commit"]).describe("Commits that went upstream are undone by a new commit"),
      kept: z.int().describe("How many commits by other people stay in effect"),
    }),
  ),
  omitted: z.array(z.string()).describe("What the checkpoint from then leaves out, and so cannot be put back"),
  hosts: z.array(z.string()).describe("Those that the task has reached since then"),
  integrations: z.array(z.object({ name: z.string(), tool: z.string() })).describe("The tools called since then"),
});
export type RewindPreview = z.infer<typeof RewindPreview>;

const MAX_NAMED = 12;

const listOf = (names: string[]) => someOf(names, MAX_NAMED);

/** What a rewind does and what it cannot undo, in sentences. */
export function describeRewind(preview: RewindPreview): { does: string[]; cannot: string[] } {
  const { before, turns, waiting, stage, branches, omitted, hosts, integrations } = preview;
  const when = before === null ? "the rewind" : `turn ${before}`;
  const does = [
    `The files, the plan and the agent's conversation go back to how they were before ${when}.`,
    `The stage will be ${stage.replace("_", " ")}.`,
    turns > 0 && `The agent forgets ${plural(turns, "turn")}, which you can still read in the thread.`,
    waiting > 0 && `It withdraws ${plural(waiting, "message")} that the agent has not had.`,
    ...branches.flatMap(({ repository, by, kept }) => [
      by === "reset"
        ? `The branch of ${repository} is reset. Nothing that is upstream changes.`
        : `The commits of ${repository} that are upstream are undone by a new commit.`,
      kept > 0 && `That keeps ${plural(kept, "commit")} by other people.`,
    ]),
  ];
  const cannot = [
    "Files that git ignores, installed packages, and programs that are running.",
    omitted.length > 0 && `Changes to ${listOf(omitted)}, which the checkpoint from then leaves out.`,
    hosts.length > 0 && `Requests to ${listOf(hosts)}.`,
    integrations.length > 0 && `Calls of ${listOf(integrations.map(({ name, tool }) => `${tool} in ${name}`))}.`,
  ];
  return { does: does.filter((line) => line !== false), cannot: cannot.filter((line) => line !== false) };
}

export const rewindApi = {
  preview: route({
    method: "GET",
    path: "/tasks/:task/rewind",
    summary: "Say what a rewind to before a turn would do and could not undo. With no turn, say so of an undo",
    access: may("read", "task"),
    query: z.object({ before: TurnNumber.optional() }),
    response: RewindPreview,
  }),
  rewind: route({
    method: "POST",
    path: "/tasks/:task/rewind",
    summary: "Put the files, plan, stage and the agent's conversation back to before a turn, and wait for that",
    access: may("work", "task"),
    body: z.object({ before: TurnNumber }),
    response: Task,
  }),
  undo: route({
    method: "POST",
    path: "/tasks/:task/rewind/undo",
    summary: "Undo the last rewind, and wait for that",
    access: may("work", "task"),
    response: Task,
  }),
};

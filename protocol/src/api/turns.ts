import * as z from "zod";
import { Reference } from "./bounds.ts";
import { Changes } from "./reviews.ts";
import { Commit, may, route, Timestamp } from "./route.ts";
import { TurnOutcome } from "./tasks.ts";

const NOT_A_TURN = "A turn is a whole number from 1";
export const TurnNumber = z.coerce.number<number>(NOT_A_TURN).int(NOT_A_TURN).min(1, NOT_A_TURN).max(1e9, NOT_A_TURN);

export const Turn = z.object({
  turn: z.int().describe("Its number, from 1"),
  outcome: TurnOutcome.nullable().describe("Null while it is open"),
  startedAt: Timestamp,
  endedAt: Timestamp.nullable(),
  afterSeq: z.int().describe("The thread's last entry when it began"),
  messages: z.array(z.int()).describe("The places in the thread of the messages that it answers"),
  prompt: z.string().describe("How the first of those begins"),
  abandoned: z.boolean().describe("A rewind has gone back to before it"),
  checkpoint: z.boolean().describe("The state that it began from is kept"),
});
export type Turn = z.infer<typeof Turn>;

export const LineOrigin = z.object({
  line: z.int().describe("The first of some lines in a row, counted from 1"),
  count: z.int(),
  turn: z.int().describe("The turn that wrote them"),
  edit: z.int().nullable().describe("The place in the thread of the edit tool's call that did, if one did"),
  at: Timestamp.describe("When that call was made, or else when the turn began"),
});
export type LineOrigin = z.infer<typeof LineOrigin>;

export const turnApi = {
  list: route({
    method: "GET",
    path: "/tasks/:task/turns",
    summary: "List a task's turns, oldest first",
    access: may("read", "task"),
    response: z.array(Turn),
  }),
  changes: route({
    method: "GET",
    path: "/tasks/:task/turns/:turn/changes",
    summary: "List the files that one turn changed, committed or not",
    access: may("read", "task"),
    response: Changes.pick({ repositories: true, warnings: true }),
  }),
  diff: route({
    method: "GET",
    path: "/tasks/:task/turns/:turn/diff",
    summary: "What one turn changed, as text",
    access: may("read", "task"),
    response: "text/plain",
  }),
  origins: route({
    method: "GET",
    path: "/tasks/:task/changes/origins",
    summary: "Say which turns wrote the lines that a diff adds to a file. Lines that no turn wrote are left out",
    access: may("read", "task"),
    query: z.object({
      repository: Reference,
      from: Commit,
      to: Commit,
      path: z.string().min(1).max(4096),
      turn: TurnNumber.optional().describe("Give it if the diff is of one turn"),
    }),
    response: z.array(LineOrigin),
  }),
};

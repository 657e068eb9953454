import * as z from "zod";
import { route, Timestamp } from "./route.ts";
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

export const turnApi = {
  list: route({
    method: "GET",
    path: "/tasks/:task/turns",
    summary: "List a task's turns, oldest first",
    response: z.array(Turn),
  }),
};

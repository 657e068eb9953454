import * as z from "zod";
import { LineComment } from "./reviews.ts";
import { Commit, Done, may, route, Timestamp } from "./route.ts";
import { AgentChoice, Task } from "./tasks.ts";

export const opinionBounds = { comments: 50, commentLength: 4000, listed: 20 } as const;

const Instructions = z.string().max(20_000);

/** A null agent, provider or model is the project's own. */
export const OpinionSettings = z.object({
  always: z.boolean().describe("Ask for one on each commit that comes to rest in code review"),
  agent: AgentChoice.shape.agent.unwrap().nullable(),
  provider: AgentChoice.shape.provider.unwrap().nullable(),
  model: AgentChoice.shape.model.unwrap().nullable(),
  instructions: Instructions.describe("Told to every reviewer"),
  minutes: z.number().positive().max(1440).describe("How long a reviewer may take"),
});
export type OpinionSettings = z.infer<typeof OpinionSettings>;

export const OpinionState = z.enum(["queued", "running", "completed", "cut_short", "failed", "cancelled"]);
export type OpinionState = z.infer<typeof OpinionState>;

export const OpinionComment = LineComment.extend({
  number: z.int().describe("Counted through all of the task's opinions"),
  state: z.enum(["draft", "sent", "dropped"]),
  edited: z.boolean().describe("A person has changed its text"),
});
export type OpinionComment = z.infer<typeof OpinionComment>;

export const ReviewedRange = z.object({ repository: z.string(), from: Commit, commit: Commit });
export type ReviewedRange = z.infer<typeof ReviewedRange>;

export const Opinion = z.object({
  id: z.string().describe("Until it ends, this is also the id of the reviewer's task, which can be watched"),
  state: OpinionState.describe("Only `completed` means that the review was finished"),
  reason: z.string().nullable().describe("Why it was not finished"),
  summary: z.string().nullable().describe("The reviewer's closing message"),
  agent: z.string(),
  model: Task.shape.model.describe("Null if it failed before one was found"),
  reviewed: z.array(ReviewedRange),
  stale: z.boolean().describe("The task's branch has moved since"),
  comments: z.array(OpinionComment),
  createdAt: Timestamp,
  endedAt: Timestamp.nullable(),
});
export type Opinion = z.infer<typeof Opinion>;

export const isReviewing = ({ state }: Pick<Opinion, "state">): boolean => state === "queued" || state === "running";

/** Where an opinion stands, in sentences. Only a finished review is ever said to have no comments. */
export function describeOpinion({ state, reason, comments }: Opinion): string {
  const counted = `${comments.length || "no"} ${comments.length === 1 ? "comment" : "comments"}`;
  if (state === "queued") return "Waiting for a sandbox.";
  if (state === "running") return comments.length > 0 ? `Reviewing, with ${counted} so far.` : "Reviewing.";
  if (state === "completed") return `Finished, with ${counted}.`;
  const what = { cut_short: "was cut short", failed: "failed", cancelled: "was cancelled" }[state];
  return [`The review ${what}, so it is not complete.`, reason].filter(Boolean).join(" ");
}

export const NewOpinion = AgentChoice.extend({
  instructions: Instructions.optional().describe("What to look at, after the project's own instructions"),
});
export type NewOpinion = z.infer<typeof NewOpinion>;

const Numbers = z.array(z.int().min(1).max(1_000_000_000)).min(1).max(200);

export const opinionApi = {
  list: route({
    method: "GET",
    path: "/tasks/:task/opinions",
    summary: "List a task's last 20 second opinions with their comments, newest first",
    access: may("read", "task"),
    response: z.array(Opinion),
  }),
  ask: route({
    method: "POST",
    path: "/tasks/:task/opinions",
    summary: "Have another agent review the task's newest commit, in a sandbox of its own",
    access: may("work", "task"),
    body: NewOpinion,
    response: Opinion,
  }),
  cancel: route({
    method: "POST",
    path: "/tasks/:task/opinions/cancel",
    summary: "End the review that is under way. Its comments so far are kept",
    access: may("work", "task"),
    response: Done,
  }),
  change: route({
    method: "PATCH",
    path: "/tasks/:task/opinions/comments",
    summary: "Reword a reviewer's comments, drop them, or make dropped ones drafts again",
    access: may("work", "task"),
    body: z.object({
      comments: Numbers,
      text: LineComment.shape.text.optional(),
      state: OpinionComment.shape.state.exclude(["sent"]).optional(),
    }),
    response: Done,
  }),
  send: route({
    method: "POST",
    path: "/tasks/:task/opinions/comments/send",
    summary: "Send a reviewer's draft comments to the task's agent, as one message",
    access: may("work", "task"),
    body: z.object({ comments: Numbers }),
    response: Done,
  }),
};

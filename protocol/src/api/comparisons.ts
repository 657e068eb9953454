import * as z from "zod";
import { may, route } from "./route.ts";
import { AgentChoice, Keyed, NewTask, Task } from "./tasks.ts";
import { TurnNumber } from "./turns.ts";

export const MAX_VARIANTS = 9;

/** What sets one approach apart from the others. */
export const Variant = AgentChoice.extend({
  hint: z.string().trim().max(20_000).optional().describe("Told to this approach's agent only"),
});
export type Variant = z.infer<typeof Variant>;

export const variantLetter = (index: number): string => String.fromCharCode(65 + index);

export const NewComparison = NewTask.pick({
  prompt: true,
  title: true,
  skipPlan: true,
  base: true,
  waitsFor: true,
  attachments: true,
}).extend({
  variants: z
    .array(Variant)
    .min(2, "A comparison needs at least two approaches")
    .max(MAX_VARIANTS, `A comparison has at most ${MAX_VARIANTS} approaches`),
});
export type NewComparison = z.infer<typeof NewComparison>;

export const NewFork = Variant.extend({
  before: TurnNumber.optional().describe(
    "Start from before this turn. The fork is asked the hint or, with none, what that turn was",
  ),
});
export type NewFork = z.infer<typeof NewFork>;

export const Kept = z.object({ kept: Task, cancelled: z.array(Task) });
export type Kept = z.infer<typeof Kept>;

export const comparisonApi = {
  start: route({
    method: "POST",
    path: "/projects/:project/comparisons",
    summary: "Start one prompt as several tasks, each with its own agent, model or hint",
    access: may("work", "project"),
    body: NewComparison.extend(Keyed.shape),
    response: z.array(Task),
  }),
  fork: route({
    method: "POST",
    path: "/tasks/:task/fork",
    summary: "Start a new task from this one's commits, uncommitted work and conversation, now or before a turn",
    access: may("work", "task"),
    body: NewFork.extend(Keyed.shape),
    response: Task,
  }),
  keep: route({
    method: "POST",
    path: "/tasks/:task/keep",
    summary: "Keep this approach, and cancel those that it is compared with",
    access: may("work", "task"),
    response: Kept,
  }),
};

export const NewFollowUp = NewTask.pick({ prompt: true, title: true, attachments: true }).extend({
  skipPlan: z.boolean().optional().describe("By default, as the task that it follows"),
});
export type NewFollowUp = z.infer<typeof NewFollowUp>;

export const followUpApi = {
  start: route({
    method: "POST",
    path: "/tasks/:task/follow-ups",
    summary: "Start a new task from a done one's merged result, with its conversation",
    access: may("work", "task"),
    body: NewFollowUp.extend(Keyed.shape),
    response: Task,
  }),
};

import * as z from "zod";
import { may, route } from "./route.ts";

/** What a timeline holds at most, however long its task. */
export const timelineBounds = { turns: 1000, slots: 120, cues: 2000, text: 200 };

const Millis = z.number().describe("Milliseconds since 1970");
const AskedMillis = z.coerce.number<number>().int().min(0).max(1e14);

/** A time in which the agent worked: a turn, or the part of one between long silences. */
export const Stretch = z.object({ turn: z.int(), from: Millis, to: Millis, abandoned: z.boolean() });
export type Stretch = z.infer<typeof Stretch>;

/** Of marks that fall together, the kind that is first here is kept. */
export const MarkKind = z.enum(["restart", "failure", "commit", "message", "edit", "command"]);
export type MarkKind = z.infer<typeof MarkKind>;

/** Edits and commands are so many that they have a row of their own. */
export const isRoutine = (kind: MarkKind): boolean => kind === "edit" || kind === "command";

export const Mark = z.object({
  kind: MarkKind,
  at: Millis,
  seq: z.int().nullable().describe("Its entry of the thread. A commit has none"),
  text: z.string(),
});
export type Mark = z.infer<typeof Mark>;

export const Timeline = z.object({
  stretches: z.array(Stretch).describe("Oldest first, of the newest 1,000 turns"),
  marks: z.array(Mark).describe("Oldest first. At most two for each 120th of the time worked"),
});
export type Timeline = z.infer<typeof Timeline>;

/** When an entry of the thread began. */
export const Cue = z.object({
  seq: z.int(),
  at: Millis,
  action: z.string().nullable().describe("A tool call's title"),
});
export type Cue = z.infer<typeof Cue>;

export const timelineApi = {
  show: route({
    method: "GET",
    path: "/tasks/:task/timeline",
    summary: "When a task's agent worked, and marks for its messages, commands, edits, failures, commits and restarts",
    access: may("read", "task"),
    response: Timeline,
  }),
  cues: route({
    method: "GET",
    path: "/tasks/:task/timeline/cues",
    summary: "List the first 2,000 entries of a range of time, after the last tool call and the last entry before it",
    access: may("read", "task"),
    query: z.object({ from: AskedMillis, to: AskedMillis }),
    response: z.array(Cue),
  }),
  browsing: route({
    method: "GET",
    path: "/tasks/:task/timeline/browsing",
    summary: "When the agent last used its browser, up to the last minute of that",
    access: may("read", "task"),
    response: z.object({ browsing: z.object({ from: Millis, to: Millis }).nullable() }),
  }),
};

import * as z from "zod";
import { Done, may, route, Timestamp } from "./route.ts";

/** `paused`: a person has control. `failed`: the recorder is tried again. `unsupported`: the sandbox predates it. */
export const RecorderState = z.enum(["recording", "paused", "failed", "unsupported"]);
export type RecorderState = z.infer<typeof RecorderState>;

/** `deleted` by a person, `expired` with age, or `evicted` by a quota. */
export const RecordingLoss = z.enum(["deleted", "expired", "evicted"]);
export type RecordingLoss = z.infer<typeof RecordingLoss>;

export const Recording = z.object({
  enabled: z.boolean().describe("Whether the task's project records"),
  startedAt: Timestamp.nullable().describe("Of the first segment. Null when there is none"),
  endedAt: Timestamp.nullable(),
  durationMs: z.number().describe("Of all segments together"),
  bytes: z.number(),
  removed: z.object({ before: Timestamp, why: RecordingLoss }).nullable().describe("What is no longer kept"),
  note: z.string().nullable().describe("Why there is no recording, or why a part is missing, in a sentence"),
});
export type Recording = z.infer<typeof Recording>;

export const Segment = z.object({
  id: z.string(),
  startedAt: Timestamp.describe("When its first frame was taken, on the thread's clock"),
  durationMs: z.int().describe("The newest segment grows while the task is recorded"),
  stills: z
    .array(z.object({ fromMs: z.int(), toMs: z.int() }))
    .describe("The stretches, counted from its start, in which next to nothing changes"),
  pausedAfter: z.boolean().describe("It ends because a person took control"),
});
export type Segment = z.infer<typeof Segment>;

const Moment = z.iso.datetime({ offset: true, error: "Give a time such as 2026-01-31T09:30:00Z" }).max(40);
const Period = z.object({ from: Moment.optional(), to: Moment.optional() });

export const recordingApi = {
  show: route({
    method: "GET",
    path: "/tasks/:task/recording",
    summary: "Say what is kept of a task's recording",
    access: may("read", "task"),
    response: Recording,
  }),
  segments: route({
    method: "GET",
    path: "/tasks/:task/recording/segments",
    summary: "List the segments that overlap a period, oldest first. With `to` alone, the last ones before it",
    access: may("read", "task"),
    query: Period.extend({ limit: z.coerce.number<number>().int().min(1).max(500).default(100) }),
    response: z.object({ segments: z.array(Segment), more: z.boolean() }),
  }),
  segment: route({
    method: "GET",
    path: "/tasks/:task/recording/segments/:segment",
    summary: "One segment, as an MP4 whose time is counted from the segment's start",
    access: may("read", "task"),
    response: "video/mp4",
  }),
  video: route({
    method: "GET",
    path: "/tasks/:task/recording/video",
    summary: "The whole recording, one turn or a period as one MP4, without the times that were not recorded",
    access: may("read", "task"),
    query: Period.extend({
      turn: z.coerce.number<number>().int().min(1, "Turns are numbered from 1").max(2_000_000_000).optional(),
    }),
    response: "video/mp4",
  }),
  remove: route({
    method: "DELETE",
    path: "/tasks/:task/recording",
    summary: "Delete all that has been recorded of a task so far",
    access: may("work", "task"),
    response: Done,
  }),
};

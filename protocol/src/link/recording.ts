import * as z from "zod";
import { frameOf, splitFrames } from "./framing.ts";

/** The most that a segment holds. */
export const segmentBounds = { frames: 120, bytes: 8 * 1024 * 1024, ms: 20 * 60_000 } as const;

const Ms = z.int().min(0).max(segmentBounds.ms);
const Side = z.int().min(1).max(8192);

/** Describes a segment's video, which is H.264 frames end to end, the first of them a key frame. */
export const SegmentIndex = z.object({
  /** By the sandbox's clock. A segment is sent again as it grows, and this tells it from the others. */
  startedAt: z.int().min(0),
  durationMs: Ms,
  width: Side,
  height: Side,
  /** The decoder's settings, as an MP4's `avcC` box holds them. */
  decoder: z.base64().max(1000),
  offsetsMs: z.array(Ms).min(1).max(segmentBounds.frames),
  sizes: z.array(z.int().min(1).max(segmentBounds.bytes)).min(1).max(segmentBounds.frames),
  pausedAfter: z.boolean(),
});
export type SegmentIndex = z.infer<typeof SegmentIndex>;

export const ReportedState = z.enum(["idle", "recording", "paused", "failed"]);
export type ReportedState = z.infer<typeof ReportedState>;

/** `stored` answers each segment, and `desk` sends the next one only then. */
export const RecorderOrder = z.enum(["on", "off", "stored"]);
export type RecorderOrder = z.infer<typeof RecorderOrder>;

/** What `desk` sends: a `state` at each change, and for a segment its `index` (JSON) and then its `video`. */
const kinds = ["state", "index", "video"] as const;

export const encodeState = (state: ReportedState): Buffer => frameOf(kinds, "state", Buffer.from(state));

export const encodeSegment = (index: SegmentIndex, video: Buffer): Buffer =>
  Buffer.concat([frameOf(kinds, "index", Buffer.from(JSON.stringify(index))), frameOf(kinds, "video", video)]);

export const readRecorder = (source: AsyncIterable<Buffer>) =>
  splitFrames(source, kinds, segmentBounds.bytes, () => new Error("The recorder's stream is malformed"));

import { encodeSegment, segmentBounds } from "@deskhand/protocol/link";
import { FRAME_MS } from "./capture.ts";
import type { Frame } from "./flv.ts";
import type { Spool } from "./spool.ts";

/** Cuts one capture into segments, each from a key frame to the next. */
export interface Cutter {
  /** Throws for a frame that no segment can hold, as after a jump of the clock. */
  add(frame: Frame): Promise<void>;
  close(pausedAfter: boolean): Promise<void>;
}

/** A segment is saved this often as it grows, which is the most that a killed container loses. */
const SAVE_MS = 4000;

export function createCutter(spool: Pick<Spool, "put">): Cutter {
  let frames: Frame[] = [];
  let savedAt = Number.NEGATIVE_INFINITY;

  async function save(endedAt: number, pausedAfter = false): Promise<void> {
    const [first] = frames;
    if (!first) return;
    const index = {
      ...first.format,
      startedAt: first.at,
      durationMs: endedAt - first.at,
      offsetsMs: frames.map(({ at }) => at - first.at),
      sizes: frames.map(({ data }) => data.length),
      pausedAfter,
    };
    await spool.put(first.at, encodeSegment(index, Buffer.concat(frames.map(({ data }) => data))));
  }

  return {
    async add(given) {
      // Frames that are taken to catch up can fall in one millisecond.
      const frame = { ...given, at: Math.max(given.at, (frames.at(-1)?.at ?? 0) + 1) };
      if (frame.at + FRAME_MS - (frames[0] ?? frame).at > segmentBounds.ms) throw new Error("The clock has jumped.");
      if (frame.isKey) {
        await save(frame.at);
        frames = [];
      }
      // The server would end the stream at such a segment each time, and so never come to those behind it.
      if (frames.reduce((sum, { data }) => sum + data.length, frame.data.length) > segmentBounds.bytes)
        throw new Error("The segment is full.");
      frames.push(frame);
      if (!frame.isKey && frame.at - savedAt < SAVE_MS) return;
      savedAt = frame.at;
      await save(frame.at + FRAME_MS);
    },
    close: (pausedAfter) => save((frames.at(-1)?.at ?? 0) + FRAME_MS, pausedAfter),
  };
}

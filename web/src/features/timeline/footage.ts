import type { Segment } from "@deskhand/protocol";

/** A place in a segment, counted from its start. */
export interface Frame {
  segment: Segment;
  offsetMs: number;
}

export const startOf = (segment: Segment): number => Date.parse(segment.startedAt);
const endOf = (segment: Segment): number => startOf(segment) + segment.durationMs;

/** The recorder starts and ends a little apart from its turn, which is no gap worth a word. */
const SLACK_MS = 1500;

/** The frame nearest to a moment. `gap` says that the moment itself was not recorded, and whether for a person's control. */
export function frameAt(segments: Segment[], at: number): (Frame & { gap: "control" | "other" | null }) | null {
  const before = segments.findLast((segment) => startOf(segment) <= at);
  const after = segments.find((segment) => startOf(segment) > at);
  const since = before ? at - endOf(before) : Number.POSITIVE_INFINITY;
  const until = after ? startOf(after) - at : Number.POSITIVE_INFINITY;
  const segment = since <= until ? before : after;
  if (!segment) return null;
  const offsetMs = Math.min(Math.max(at - startOf(segment), 0), segment.durationMs);
  const reason = before?.pausedAfter ? "control" : "other";
  return { segment, offsetMs, gap: Math.min(since, until) > SLACK_MS ? reason : null };
}

/** By the viewer's clock: how long a picture that has stopped changing is left to be seen, and the least that is worth a jump. */
const LINGER_MS = 700;
const WORTH_SKIPPING_MS = 500;

/** What to play next from a moment on, without gaps and still stretches. Null when these segments hold no more. */
export function nextRun(segments: Segment[], at: number, speed: number): (Frame & { untilMs: number }) | null {
  for (const segment of segments) {
    let offsetMs = Math.max(0, at - startOf(segment));
    for (const { fromMs, toMs } of segment.stills) {
      const skipFrom = fromMs === 0 ? 0 : fromMs + LINGER_MS * speed;
      if (toMs <= offsetMs || toMs - skipFrom < WORTH_SKIPPING_MS * speed) continue;
      if (offsetMs < skipFrom) return { segment, offsetMs, untilMs: skipFrom };
      offsetMs = toMs;
    }
    if (offsetMs < segment.durationMs) return { segment, offsetMs, untilMs: segment.durationMs };
  }
  return null;
}

/** Where to go on looking once `nextRun` has found nothing in these segments. */
export const endOfAll = (segments: Segment[]): number => Math.max(0, ...segments.map(endOf));

import { createHash } from "node:crypto";
import { Readable } from "node:stream";
import { min, sum } from "drizzle-orm";
import { LRUCache } from "lru-cache";
import type { Span } from "../../base/bucket/span.ts";
import type { Db } from "../../base/db/db.ts";
import { UserError } from "../../base/errors.ts";
import type { Source } from "../../services/files/download.ts";
import type { Videos } from "../../services/storage/videos.ts";
import { type Chunk, mp4Head } from "./mp4.ts";
import { nameOf, overlapping, type Period } from "./queries.ts";
import { type SegmentRow, segments } from "./tables.ts";

const KEPT_HEAD_BYTES = 32 * 2 ** 20;

/** A segment's frames, up to the end of the period. */
function chunkOf(row: SegmentRow, to: Date | undefined): Chunk {
  const endMs = Math.min(row.durationMs, Number(to ?? Number.POSITIVE_INFINITY) - row.startedAt.getTime());
  const offsets = row.offsetsMs.filter((offset) => offset < endMs);
  const durationsMs = offsets.map((offset, index) => (offsets[index + 1] ?? endMs) - offset);
  return { ...row, sizes: row.sizes.slice(0, offsets.length), durationsMs };
}

/** An MP4's header, and where each segment's frames lie after it. */
interface Layout {
  head: Buffer;
  parts: { taskId: string; name: string; at: number; end: number }[];
  size: number;
  tag: string;
}

/** The segments that overlap a period, as one MP4. It begins with the frame that was on show at the period's start. */
export function layOut(rows: [SegmentRow, ...SegmentRow[]], period: Period): Layout {
  const [first, ...rest] = rows;
  const chunks: [Chunk, ...Chunk[]] = [chunkOf(first, period.to), ...rest.map((row) => chunkOf(row, period.to))];
  const fromMs = Number(period.from ?? 0) - first.startedAt.getTime();
  const head = mp4Head(chunks, first.offsetsMs.findLast((offset) => offset <= fromMs) ?? 0);
  let size = head.length;
  const parts = rows.map((row, index) => {
    const at = size;
    for (const bytes of chunks[index]?.sizes ?? []) size += bytes;
    return { taskId: row.taskId, name: nameOf(row), at, end: size };
  });
  return { head, parts, size, tag: createHash("sha256").update(nameOf(first)).update(head).digest("hex") };
}

/** A player asks for many ranges of one film, and a long film's layout takes every row of its recording to make. */
export function createLayouts(db: Db): (taskId: string, period: Period) => Promise<Layout | undefined> {
  const kept = new LRUCache<string, Layout>({ maxSize: KEPT_HEAD_BYTES, sizeCalculation: ({ head }) => head.length });
  return async (taskId, period) => {
    const within = overlapping(taskId, period);
    // A recording only grows at its end and shrinks at its start, so these tell each state of it from the others.
    const [extent] = await db
      .select({ first: min(segments.startedAt), ms: sum(segments.durationMs), bytes: sum(segments.bytes) })
      .from(segments)
      .where(within);
    const key = JSON.stringify([taskId, period, extent]);
    const known = kept.get(key);
    if (known) return known;
    const [first, ...rest] = await db.select().from(segments).where(within).orderBy(segments.startedAt);
    const layout = first && layOut([first, ...rest], period);
    if (layout) kept.set(key, layout);
    return layout;
  };
}

export function filmOf(videos: Videos, name: string, { head, parts, size, tag }: Layout): Source {
  async function* read({ start, length }: Span): AsyncGenerator<Buffer> {
    if (start < head.length) yield head.subarray(start, start + length);
    for (const { at, end, ...part } of parts) {
      const [from, to] = [Math.max(start, at), Math.min(start + length, end)];
      if (from >= to) continue;
      const video = await videos.read(part.taskId, part.name, { start: from - at, length: to - from });
      if (!video) throw new UserError("recording_gone", "That part of the recording is gone.", { status: 410 });
      yield* video;
    }
  }

  return { name, size, tag, read: async (span) => Readable.from(read(span), { objectMode: false }) };
}

import { createHash } from "node:crypto";
import { Readable } from "node:stream";
import type { Span } from "../../base/bucket/span.ts";
import { UserError } from "../../base/errors.ts";
import type { Source } from "../../services/files/download.ts";
import type { Videos } from "../../services/storage/videos.ts";
import { type Chunk, mp4Head } from "./mp4.ts";
import { nameOf, type Period } from "./queries.ts";
import type { SegmentRow } from "./tables.ts";

/** A segment's frames, up to the end of the period. */
function chunkOf(row: SegmentRow, to: Date | undefined): Chunk {
  const endMs = Math.min(row.durationMs, Number(to ?? Number.POSITIVE_INFINITY) - row.startedAt.getTime());
  const offsets = row.offsetsMs.filter((offset) => offset < endMs);
  const durationsMs = offsets.map((offset, index) => (offsets[index + 1] ?? endMs) - offset);
  return { ...row, sizes: row.sizes.slice(0, offsets.length), durationsMs };
}

/** The segments that overlap a period, as one MP4. It begins with the frame that was on show at the period's start. */
export function filmOf(videos: Videos, name: string, rows: [SegmentRow, ...SegmentRow[]], period: Period): Source {
  const [first, ...rest] = rows;
  const chunks: [Chunk, ...Chunk[]] = [chunkOf(first, period.to), ...rest.map((row) => chunkOf(row, period.to))];
  const fromMs = Number(period.from ?? 0) - first.startedAt.getTime();
  const head = mp4Head(chunks, first.offsetsMs.findLast((offset) => offset <= fromMs) ?? 0);
  let size = head.length;
  const parts = rows.map((row, index) => {
    const at = size;
    for (const bytes of chunks[index]?.sizes ?? []) size += bytes;
    return { row, at, end: size };
  });

  async function* read({ start, length }: Span): AsyncGenerator<Buffer> {
    if (start < head.length) yield head.subarray(start, start + length);
    for (const { row, at, end } of parts) {
      const [from, to] = [Math.max(start, at), Math.min(start + length, end)];
      if (from >= to) continue;
      const video = await videos.read(row.taskId, nameOf(row), { start: from - at, length: to - from });
      if (!video) throw new UserError("recording_gone", "That part of the recording is gone.", { status: 410 });
      yield* video;
    }
  }

  const tag = createHash("sha256").update(nameOf(first)).update(head).digest("hex");
  return { name, size, tag, read: async (span) => Readable.from(read(span), { objectMode: false }) };
}

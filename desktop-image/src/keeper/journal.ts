import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";

export interface Journal {
  id: string;
  /** Returns once the events are on disk. One append runs at a time; a failed one can be repeated. */
  append(attempt: number, events: unknown[]): Promise<void>;
  /** Whole lines after that number, replayed and then live, until the signal is aborted. */
  follow(after: number, signal: AbortSignal): AsyncGenerator<Buffer>;
  /** Frees the lines up to that number, which the orchestrator has stored. */
  forget(upTo: number): void;
}

/** A file of lines, named by the number of its first. */
interface Segment {
  first: number;
  bytes: number;
}

const NEWLINE = 10;
const defaultLimits = { segmentBytes: 2 * 1024 * 1024, maxSegments: 64 };

export function openJournal(folder: string, limits = defaultLimits): Journal {
  mkdirSync(folder, { recursive: true });
  const id = readOrMakeId(join(folder, "id"));
  const pathOf = (first: number): string => join(folder, `${first}.jsonl`);
  const segments: Segment[] = readdirSync(folder)
    .filter((name) => /^\d+\.jsonl$/.test(name))
    .map((name) => ({ first: Number.parseInt(name, 10), bytes: statSync(join(folder, name)).size }))
    .sort((a, b) => a.first - b.first);
  const firstOfNewest = segments.pop()?.first ?? 1;
  const whole = repair(pathOf(firstOfNewest));
  let newest: Segment = { first: firstOfNewest, bytes: whole.bytes };
  let next = newest.first + whole.lines;
  segments.push(newest);
  const changes = new EventEmitter().setMaxListeners(0);

  function dropOldestWhile(wanted: (second: Segment) => boolean): void {
    // The last segment with lines always stays: the numbering is read from it.
    while (segments[0] && segments[1]?.bytes && wanted(segments[1])) {
      rmSync(pathOf(segments[0].first), { force: true });
      segments.shift();
    }
  }

  return {
    id,

    async append(attempt, events) {
      if (newest.bytes >= limits.segmentBytes) {
        newest = { first: next, bytes: 0 };
        segments.push(newest);
      }
      const at = Date.now();
      const lines = events.map((event, index) => `${JSON.stringify({ number: next + index, attempt, at, event })}\n`);
      const data = Buffer.from(lines.join(""));
      const file = await open(pathOf(newest.first), "a");
      try {
        // A full disk may have left part of an earlier append.
        await file.truncate(newest.bytes);
        await file.appendFile(data);
        await file.datasync();
      } finally {
        await file.close();
      }
      if (newest.bytes === 0) await syncFolder(folder);
      newest.bytes += data.length;
      next += events.length;
      dropOldestWhile(() => segments.length > limits.maxSegments);
      changes.emit("change");
    },

    async *follow(after, signal) {
      let segment = segments.findLast(({ first }) => first <= after + 1) ?? segments[0] ?? newest;
      let offset = 0;
      while (!signal.aborted) {
        if (offset < segment.bytes && segments.includes(segment)) {
          const end = segment.bytes;
          const data = await readRange(pathOf(segment.first), offset, end);
          const unseen = offset === 0 ? skipLines(data, after + 1 - segment.first) : data;
          offset = end;
          if (unseen.length > 0) yield unseen;
        } else if (segment === newest) {
          await once(changes, "change", { signal }).catch(() => undefined);
        } else {
          const { first } = segment;
          segment = segments.find((later) => later.first > first) ?? newest;
          offset = 0;
        }
      }
    },

    forget(upTo) {
      dropOldestWhile((second) => second.first <= upTo + 1);
    },
  };
}

function readOrMakeId(path: string): string {
  if (!existsSync(path)) {
    writeFileSync(`${path}.new`, randomUUID(), { flush: true });
    renameSync(`${path}.new`, path);
  }
  return readFileSync(path, "utf8");
}

/** Cuts off what a crash left half-written. That was never sent, since it was never durable. */
function repair(path: string): { lines: number; bytes: number } {
  if (!existsSync(path)) return { lines: 0, bytes: 0 };
  const data = readFileSync(path);
  // A power cut can leave a hole of zeros, which JSON never holds.
  const sound = data.includes(0) ? data.subarray(0, data.indexOf(0)) : data;
  const bytes = sound.lastIndexOf(NEWLINE) + 1;
  if (bytes < data.length) truncateSync(path, bytes);
  let lines = 0;
  for (let at = 0; at < bytes; at = data.indexOf(NEWLINE, at) + 1) lines += 1;
  return { lines, bytes };
}

function skipLines(data: Buffer, count: number): Buffer {
  let at = 0;
  for (let skipped = 0; skipped < count && at < data.length; skipped += 1) at = data.indexOf(NEWLINE, at) + 1;
  return data.subarray(at);
}

async function readRange(path: string, start: number, end: number): Promise<Buffer> {
  const file = await open(path);
  try {
    const { buffer } = await file.read(Buffer.allocUnsafe(end - start), 0, end - start, start);
    return buffer;
  } finally {
    await file.close();
  }
}

async function syncFolder(path: string): Promise<void> {
  const folder = await open(path);
  await folder.sync().finally(() => folder.close());
}

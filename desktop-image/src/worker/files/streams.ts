import { type FSWatcher, watch } from "node:fs";
import type { ServerHttp2Stream } from "node:http2";
import { basename, join, relative } from "node:path";
import { WatchRequest } from "@deskhand/protocol";
import { type BundleItem, lineBatches, writeBundle } from "@deskhand/protocol/link";
import { accept, bytesIn, chunksOf, isOpen, send } from "../../shared/streams.ts";
import { absolute, type Folders, openFile, problemOf, walk } from "./disk.ts";
import { onDisk } from "./names.ts";

const WATCH_PACE_MS = 250;
const MAX_LEFT_OUT = 10_000;

export async function serveFile(stream: ServerHttp2Stream, path: string, span: { start: number; length: number }) {
  const { file } = await openFile(path);
  await answer(stream, bytesIn(file, span.start, span.length)).finally(() => file.close());
}

export const serveBundle = (stream: ServerHttp2Stream, path: string) => answer(stream, writeBundle(itemsBelow(path)));

async function answer(stream: ServerHttp2Stream, bytes: AsyncIterable<Buffer>): Promise<void> {
  if (!accept(stream)) return;
  stream.resume();
  for await (const chunk of bytes) {
    if (!isOpen(stream)) return;
    await send(stream, chunk);
  }
  stream.end();
}

/** What cannot be read is named in a note beside the folder. */
async function* itemsBelow(top: string): AsyncGenerator<BundleItem> {
  const leftOut: string[] = [];
  const leave = (path: string, problem: string) =>
    void (leftOut.length < MAX_LEFT_OUT && leftOut.push(`${path}: ${problem}\n`));
  for await (const found of walk(top)) {
    const path = join(basename(top) || "files", relative(top, found.path));
    if ("problem" in found) leave(path, found.problem);
    else if (found.kind === "folder") yield { path, size: null, modifiedMs: found.stats.mtimeMs, contents: [] };
    else {
      const opened = await openFile(found.path).catch((error) => leave(path, problemOf(error)));
      if (!opened) continue;
      const { size, mtimeMs: modifiedMs } = opened.stats;
      try {
        yield { path, size, modifiedMs, contents: bytesIn(opened.file, 0, size) };
      } finally {
        await opened.file.close();
      }
    }
  }
  const note = Buffer.from(leftOut.join(""));
  if (note.length > 0) yield { path: "LEFT-OUT.txt", size: note.length, modifiedMs: Date.now(), contents: [note] };
}

export async function serveWatch(stream: ServerHttp2Stream, folders: Folders): Promise<void> {
  if (!accept(stream)) return;
  const watchers = new Map<string, FSWatcher | undefined>();
  const changed = new Set<string>();

  function arm(path: string): void {
    const earlier = watchers.get(path);
    try {
      const note = () => changed.add(path);
      watchers.set(path, watch(onDisk(absolute(folders, path)), note).on("error", note));
      if (!earlier) note();
    } catch {
      watchers.set(path, undefined);
    }
    earlier?.close();
  }

  const timer = setInterval(() => {
    // A watch follows the file and not its name, so one that may have been replaced, or is missing, is made again.
    for (const [path, watcher] of watchers) if (!watcher || changed.has(path)) arm(path);
    const paths = [...changed].filter((path) => watchers.has(path));
    if (paths.length === 0 || !stream.writable || stream.writableNeedDrain) return;
    changed.clear();
    stream.write(Buffer.from(`${JSON.stringify({ changed: paths })}\n`));
  }, WATCH_PACE_MS);

  try {
    for await (const lines of lineBatches(chunksOf(stream))) {
      const { paths } = WatchRequest.parse(JSON.parse(lines.at(-1) ?? ""));
      for (const [path, watcher] of watchers) if (!paths.includes(path) && watchers.delete(path)) watcher?.close();
      for (const path of paths.filter((each) => !watchers.has(each))) {
        watchers.set(path, undefined);
        changed.add(path);
      }
    }
  } finally {
    clearInterval(timer);
    for (const watcher of watchers.values()) watcher?.close();
  }
}

import { PassThrough, Readable } from "node:stream";
import { finished } from "node:stream/promises";
import type { BundleItem } from "@deskhand/protocol/link";
import { ZipFile } from "yazl";
import { isText, mediaTypeOf } from "./media.ts";

/** The archive's index is held in memory until its end. */
const MAX_ENTRIES = 250_000;

/** Windows would take a backslash for a step, and a leading `C:` for a drive. */
const portable = (path: string) => path.replaceAll("\\", "_").replace(/^([a-z]):/i, "$1_");

/** Reads one file at a time, as fast as the archive is read. A failure breaks the download rather than ending it. */
export function zipOf(items: AsyncIterable<BundleItem>): Readable {
  const zip = new ZipFile();
  const output = zip.outputStream.pipe(new PassThrough());
  const closed = new AbortController();
  output.once("close", () => closed.abort());
  zip.on("error", (error: Error) => output.destroy(error));

  async function fill(): Promise<void> {
    let count = 0;
    for await (const { path, size, modifiedMs, contents } of items) {
      closed.signal.throwIfAborted();
      if (++count > MAX_ENTRIES) throw new Error(`A zip holds at most ${MAX_ENTRIES} entries.`);
      const mtime = new Date(Math.min(Math.max(modifiedMs, 0), Date.now()));
      if (size === null) {
        zip.addEmptyDirectory(portable(path), { mtime });
        continue;
      }
      const source = Readable.from(contents, { objectMode: false });
      const compressionLevel = isText(mediaTypeOf(path)) ? 3 : 0;
      zip.addReadStream(source, portable(path), { mtime, size, compressionLevel, mode: 0o100644 });
      await finished(source, { signal: closed.signal }).finally(() => source.destroy());
    }
    zip.end();
  }

  fill().catch((error) => output.destroy(error));
  return output;
}

import { constants } from "node:fs";
import { open, readlink } from "node:fs/promises";
import { CHUNK_BYTES, type Content, type SavedFile } from "@deskhand/protocol/link";
import { raw } from "../../../shared/byte-strings.ts";
import { bytesIn } from "../../../shared/streams.ts";
import { hasCode, isGone, stamp, statOf } from "../common/paths.ts";
import type { Upload } from "../common/store.ts";
import type { Found } from "./walk.ts";

/** A change in the same tick of the kernel's clock as the last one leaves a file's times as they were. */
const SETTLED_MS = 50;

export type ContentCache = Map<string, { stamp: string; content: Content }>;

/** Reads files into one upload. What `before` holds is not read again, and `after` serves the next upload. */
export interface Contents {
  /** Null when it has gone. */
  save(found: Found): Promise<SavedFile | null>;
  after: ContentCache;
}

export function createContents(upload: Upload, before: ContentCache): Contents {
  const after: ContentCache = new Map();

  async function contentOf(location: string, stat: NonNullable<Found["stat"]>): Promise<Content> {
    const known = before.get(location);
    if (known?.stamp === stamp(stat) && known.content.chunks.every(upload.has)) {
      after.set(location, known);
      return known.content;
    }
    const isSettled = Date.now() - stat.ctimeMs > SETTLED_MS;
    // It may have become a pipe or a link since it was listed.
    const file = await open(raw(location), constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const content = await sendChunks(upload, bytesIn(file, 0, stat.size, CHUNK_BYTES)).finally(() => file.close());
    if (isSettled) after.set(location, { stamp: stamp(stat), content });
    return content;
  }

  return {
    after,
    async save({ root, path }) {
      const location = `${root}/${path}`;
      try {
        const stat = statOf(location);
        if (stat?.isDirectory()) return { kind: "folder", path };
        if (stat?.isSymbolicLink()) return { kind: "link", path, target: await readlink(raw(location), "latin1") };
        if (!stat?.isFile()) return null;
        return { kind: "file", path, mode: stat.mode & 0o777, content: await contentOf(location, stat) };
      } catch (error) {
        if (isGone(error) || hasCode(error, "EISDIR", "ELOOP", "EINVAL", "ESPIPE")) return null;
        throw error;
      }
    },
  };
}

/** Cuts at fixed places, so that a file that grows, or changes in place, sends only the chunks that differ. */
export async function sendChunks(upload: Upload, pieces: AsyncIterable<Buffer>): Promise<Content> {
  const content: Content = { size: 0, chunks: [] };
  let held: Buffer[] = [];
  let heldBytes = 0;
  for await (const piece of pieces) {
    held.push(piece);
    heldBytes += piece.length;
    content.size += piece.length;
    for (; heldBytes >= CHUNK_BYTES; heldBytes -= CHUNK_BYTES) {
      const whole = Buffer.concat(held);
      content.chunks.push(await upload.add(whole.subarray(0, CHUNK_BYTES)));
      held = [whole.subarray(CHUNK_BYTES)];
    }
  }
  if (heldBytes > 0) content.chunks.push(await upload.add(Buffer.concat(held)));
  return content;
}

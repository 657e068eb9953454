import { Readable } from "node:stream";
import { UserError } from "../../../base/errors.ts";

export const FLUSH = Buffer.from("0000");

const MAX_PAYLOAD = 65_516;

export function packet(payload: string | Buffer): Buffer {
  const bytes = Buffer.from(payload);
  return Buffer.concat([Buffer.from((bytes.length + 4).toString(16).padStart(4, "0")), bytes]);
}

/** Wraps a payload in the side band that carries data. */
export function band(payload: Buffer): Buffer {
  const packets: Buffer[] = [];
  for (let at = 0; at < payload.length; at += MAX_PAYLOAD - 1) {
    packets.push(packet(Buffer.concat([Buffer.of(1), payload.subarray(at, at + MAX_PAYLOAD - 1)])));
  }
  return Buffer.concat(packets);
}

export interface Section {
  lines: string[];
  /** What follows the flush. Destroying it leaves the source open, so that an answer can still be sent. */
  rest: Readable;
  /** Reads and drops whatever is left of the source. */
  drain(): Promise<void>;
}

/** Reads lines up to the first flush. */
export async function readSection(source: AsyncIterable<Buffer>, maxBytes: number): Promise<Section> {
  const chunks = source[Symbol.asyncIterator]();
  let held: Buffer = Buffer.alloc(0);
  let total = 0;
  const malformed = () => new UserError("bad_push", "That is not a git push, or it names too many refs.");
  const take = async (length: number) => {
    total += length;
    if (total > maxBytes) throw malformed();
    while (held.length < length) {
      const next = await chunks.next();
      if (next.done) throw malformed();
      held = Buffer.concat([held, next.value]);
    }
    const taken = held.subarray(0, length);
    held = held.subarray(length);
    return taken.toString();
  };

  const lines: string[] = [];
  for (let size = await take(4); size !== "0000"; size = await take(4)) {
    if (!/^[\da-f]{4}$/.test(size) || Number.parseInt(size, 16) < 4) throw malformed();
    lines.push((await take(Number.parseInt(size, 16) - 4)).replace(/\n$/, ""));
  }
  async function* rest() {
    yield held;
    for (let next = await chunks.next(); !next.done; next = await chunks.next()) yield next.value;
  }
  return {
    lines,
    rest: Readable.from(rest(), { objectMode: false }),
    async drain() {
      while (!(await chunks.next()).done);
    },
  };
}

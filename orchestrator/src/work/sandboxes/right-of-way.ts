import type { Duplex } from "node:stream";

/** How long after a key or a move of the pointer the screen keeps its right of way. */
const HELD_MS = 1500;
/** For all the streams that give way, together and in both directions. */
export const SLOW_BYTES_PER_MS = 12_000;

/**
 * All of a link's streams share one pipe and the same few processes, so a transfer at full speed puts each key and its
 * echo behind a queue. While a person types, transfers are slowed instead.
 */
export interface RightOfWay {
  /** A person has just pressed a key, or moved the pointer. */
  claim(): void;
  /** Makes the stream give way whenever that is claimed. At other times it is as fast as before. */
  yieldTo(stream: Duplex): void;
}

export function createRightOfWay(onChange: (claimed: boolean) => void): RightOfWay {
  let claimed: NodeJS.Timeout | undefined;
  /** When the bytes that have gone so far are paid for. */
  let paidAt = 0;

  function charge(bytes: number): void {
    if (claimed) paidAt = Math.max(paidAt, performance.now()) + bytes / SLOW_BYTES_PER_MS;
  }

  function whenPaid(go: () => void): void {
    const owed = claimed ? paidAt - performance.now() : 0;
    if (owed < 1) go();
    else setTimeout(go, Math.min(owed, HELD_MS));
  }

  return {
    claim() {
      if (claimed) return void claimed.refresh();
      claimed = setTimeout(() => {
        claimed = undefined;
        paidAt = 0;
        onChange(false);
      }, HELD_MS).unref();
      onChange(true);
    },

    // In place, since a stream around it would cost a copy, and lose HTTP/2's half-closes and resets.
    yieldTo(stream) {
      const { push, _read, _write, _writev } = stream;
      const paying = (bytes: number, done: (error?: Error | null) => void) => (error?: Error | null) => {
        charge(bytes);
        whenPaid(() => done(error));
      };
      stream.push = (chunk: Buffer | null, encoding) => {
        charge(chunk?.length ?? 0);
        // False has HTTP/2 hold back the sender's credit until the next read.
        return push.call(stream, chunk, encoding) && !claimed;
      };
      stream._read = (size) => whenPaid(() => _read.call(stream, size));
      stream._write = (chunk: Buffer | string, encoding, done) =>
        _write.call(stream, chunk, encoding, paying(chunk.length, done));
      stream._writev = (chunks, done) => {
        const bytes = chunks.reduce((sum, { chunk }: { chunk: Buffer | string }) => sum + chunk.length, 0);
        _writev?.call(stream, chunks, paying(bytes, done));
      };
    },
  };
}

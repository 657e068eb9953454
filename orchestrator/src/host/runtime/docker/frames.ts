const HEADER_BYTES = 8;
const STDERR = 2;

export interface Piece {
  isError: boolean;
  bytes: Buffer;
}

/**
 * Splits the engine's interleaved output: frames of an eight-byte header (stream, then length) and a payload.
 * It holds back at most one header, so it adds no buffer of its own. dockerode's version ignores backpressure.
 */
export function createFrameReader(): (chunk: Buffer) => Piece[] {
  let header = Buffer.alloc(0);
  let remaining = 0;
  let isError = false;
  return (chunk) => {
    const pieces: Piece[] = [];
    for (let at = 0; at < chunk.length; ) {
      const bytes = chunk.subarray(at, at + (remaining || HEADER_BYTES - header.length));
      at += bytes.length;
      if (remaining > 0) {
        pieces.push({ isError, bytes });
        remaining -= bytes.length;
        continue;
      }
      header = Buffer.concat([header, bytes]);
      if (header.length < HEADER_BYTES) continue;
      isError = header[0] === STDERR;
      remaining = header.readUInt32BE(4);
      header = Buffer.alloc(0);
    }
    return pieces;
  };
}

/** Both streams of a whole log, in order. */
export function logText(frames: Buffer): string {
  return Buffer.concat(createFrameReader()(frames).map((piece) => piece.bytes)).toString();
}

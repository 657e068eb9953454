import { Duplex } from "node:stream";

/** Far above what HTTP/2's windows let be on its way, so only a peer that ignores them is held back. */
const MAX_AHEAD_BYTES = 64 * 1024 * 1024;

/**
 * Node's HTTP/2 stops reading while one of its writes is pending. With bulk traffic both ways, each end then waits
 * for the other to read, for ever. This goes on reading from the pipe meanwhile.
 */
export const readAhead = (pipe: Duplex): Duplex => rewrap(pipe, (chunk) => [chunk], MAX_AHEAD_BYTES);

/** The same pipe, whose reader gets what `unwrap` makes of each chunk. The two end together. */
export function rewrap(pipe: Duplex, unwrap: (chunk: Buffer) => Buffer[], readableHighWaterMark?: number): Duplex {
  const ahead = new Duplex({
    readableHighWaterMark,
    read: () => pipe.resume(),
    write: (chunk, _encoding, done) => pipe.write(chunk, done),
    writev: (chunks, done) => pipe.write(Buffer.concat(chunks.map(({ chunk }) => chunk)), done),
    final: (done) => pipe.end(done),
    destroy(error, done) {
      pipe.destroy();
      done(error);
    },
  });
  pipe.on("data", (chunk: Buffer) => {
    for (const bytes of unwrap(chunk)) if (!ahead.push(bytes)) pipe.pause();
  });
  // However the pipe ends, the reader gets what had arrived and then the close.
  const finish = () => (ahead.readableLength === 0 ? ahead.destroy() : ahead.push(null));
  pipe.on("end", finish).on("close", finish).on("error", finish);
  return ahead.on("end", () => ahead.destroy());
}

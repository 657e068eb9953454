import type { Duplex } from "node:stream";
import type { WebSocket } from "ws";

const MAX_BUFFERED = 256 * 1024;

/** Aborts when the socket closes. */
export function closing(peer: WebSocket): AbortSignal {
  const controller = new AbortController();
  if (peer.readyState === peer.OPEN) peer.once("close", () => controller.abort());
  else controller.abort();
  return controller.signal;
}

/**
 * Joins a socket to a stream until either ends, with backpressure both ways.
 * `filter` sees what the peer sends, and returns what may pass; if it throws, both are closed.
 */
export function bridge(
  peer: WebSocket,
  stream: Duplex,
  filter: (bytes: Buffer, isBinary: boolean) => Buffer = (bytes) => bytes,
): Promise<void> {
  return new Promise((resolve) => {
    function finish(): void {
      stream.destroy();
      peer.resume();
      peer.close();
      resolve();
    }
    if (peer.readyState !== peer.OPEN) return finish();
    peer.on("close", finish);
    stream.on("end", finish).on("close", finish).on("error", finish);

    stream.on("data", (chunk: Buffer) => {
      peer.send(chunk, () => peer.bufferedAmount < MAX_BUFFERED && stream.resume());
      if (peer.bufferedAmount >= MAX_BUFFERED) stream.pause();
    });
    stream.on("drain", () => peer.resume());
    peer.on("message", (message: Buffer, isBinary) => {
      try {
        const allowed = filter(message, isBinary);
        if (allowed.length > 0 && !stream.write(allowed)) peer.pause();
      } catch {
        finish();
      }
    });
    peer.resume();
  });
}

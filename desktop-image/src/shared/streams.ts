import type { FileHandle } from "node:fs/promises";
import { constants, type Http2Session, type ServerHttp2Stream } from "node:http2";
import { connect, type Socket, type TcpNetConnectOpts } from "node:net";
import type { Readable, Writable } from "node:stream";
import { readAll } from "@deskhand/protocol/link";

const STREAM_WINDOW_BYTES = 2 * 1024 * 1024;
// Far above one stream's window, so that a few stalled streams cannot hold up the others.
const SESSION_WINDOW_BYTES = 1024 * 1024 * 1024;
const MAX_BODY_BYTES = 64 * 1024 * 1024;

export const sessionOptions = {
  settings: { initialWindowSize: STREAM_WINDOW_BYTES, maxFrameSize: 256 * 1024 },
  maxSessionMemory: 512,
  // Both peers are ours, and a busy web proxy resets streams faster than the defence against strangers allows.
  streamResetBurst: 1_000_000,
  streamResetRate: 1_000_000,
};

export function widen(session: Http2Session): void {
  session.setLocalWindowSize(SESSION_WINDOW_BYTES);
}

export function isOpen(stream: ServerHttp2Stream): boolean {
  return !stream.destroyed && !stream.closed;
}

/** Sends the status of a stream whose bytes follow. False if the caller has already left. */
export function accept(stream: ServerHttp2Stream): boolean {
  if (!isOpen(stream)) return false;
  stream.respond({ ":status": 200 });
  return true;
}

export function reply(stream: ServerHttp2Stream, status: number, body: object): void {
  if (!isOpen(stream)) return;
  if (stream.headersSent) {
    stream.close(constants.NGHTTP2_INTERNAL_ERROR);
    return;
  }
  stream.respond({ ":status": status, "content-type": "application/json" });
  stream.resume();
  stream.end(JSON.stringify(body));
}

/** Iterating a duplex stream would destroy it at the end of its input, before it could be answered. */
export function chunksOf(stream: Readable): AsyncIterable<Buffer> {
  return stream.iterator({ destroyOnReturn: false });
}

export const readBody = (stream: Readable): Promise<Buffer> => readAll(chunksOf(stream), MAX_BODY_BYTES);

/** Writes, and returns when there is room for more or the stream has closed. */
export async function send(stream: Writable, data: Buffer | string): Promise<void> {
  if (!stream.writable || stream.write(data)) return;
  await new Promise<void>((resolve) => {
    const done = (): void => {
      stream.off("drain", done).off("close", done);
      resolve();
    };
    stream.on("drain", done).on("close", done);
  });
}

/** Stops early if the file has become shorter. */
export async function* bytesIn(
  file: FileHandle,
  start: number,
  length: number,
  pieceBytes = 256 * 1024,
): AsyncGenerator<Buffer> {
  for (let done = 0; done < length; ) {
    const buffer = Buffer.allocUnsafe(Math.min(pieceBytes, length - done));
    const { bytesRead } = await file.read(buffer, 0, buffer.length, start + done);
    if (bytesRead === 0) return;
    done += bytesRead;
    yield buffer.subarray(0, bytesRead);
  }
}

export function dial(to: string | TcpNetConnectOpts): Promise<Socket> {
  return new Promise((resolve, reject) => {
    const socket = connect(typeof to === "string" ? { path: to } : to, () => resolve(socket)).on("error", reject);
  });
}

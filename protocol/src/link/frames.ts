import * as z from "zod";
import { FRAME_HEADER_BYTES, frameOf, splitFrames } from "./framing.ts";

/**
 * A command's stream is frames.
 * The caller sends `request` (JSON) and then `stdin`, where an empty frame ends the input.
 * `desk` sends `stdout` and `stderr`, and last `exit` (JSON).
 */
const kinds = ["request", "stdin", "stdout", "stderr", "exit"] as const;
export type FrameKind = (typeof kinds)[number];

export interface Frame {
  kind: FrameKind;
  data: Buffer;
}

/** Linux takes no longer an argument. */
const Argument = z.string().max(128 * 1024);
export const ExecRequest = z.object({ command: z.array(Argument).min(1).max(200_000) });
export type ExecRequest = z.infer<typeof ExecRequest>;

export const ExecExit = z.object({ code: z.int() });
export type ExecExit = z.infer<typeof ExecExit>;

const MAX_DATA_BYTES = 2 * 1024 * 1024 - FRAME_HEADER_BYTES;

export const encodeFrame = (kind: FrameKind, data: Buffer | string): Buffer => frameOf(kinds, kind, Buffer.from(data));

export const readFrames = (source: AsyncIterable<Buffer>): AsyncGenerator<Frame> =>
  splitFrames(source, kinds, MAX_DATA_BYTES, () => new Error("The command's stream is malformed"));

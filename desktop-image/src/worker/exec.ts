import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import type { ServerHttp2Stream } from "node:http2";
import { constants, homedir } from "node:os";
import type { Readable, Writable } from "node:stream";
import { type ExecExit, ExecRequest, encodeFrame, type Frame, readFrames } from "@deskhand/protocol/link";
import { ignore, reasonOf } from "../shared/failures.ts";
import { DESKTOP_FILES } from "../shared/places.ts";
import { accept, chunksOf, isOpen, send } from "../shared/streams.ts";

export interface Place {
  directory: string;
  environment: NodeJS.ProcessEnv;
}

/** As a shell has it, for a command that could not be run at all. */
const CANNOT_RUN = 126;

export async function serveExec(stream: ServerHttp2Stream, place: () => Promise<Place>): Promise<void> {
  if (!accept(stream)) return;
  const code = await run(stream, place).catch(async (error) => {
    await send(stream, encodeFrame("stderr", `${reasonOf(error)}\n`));
    return CANNOT_RUN;
  });
  if (isOpen(stream)) stream.end(encodeFrame("exit", JSON.stringify({ code } satisfies ExecExit)));
}

async function run(stream: ServerHttp2Stream, place: () => Promise<Place>): Promise<number> {
  const frames = readFrames(chunksOf(stream));
  const first = await frames.next();
  if (first.done || first.value.kind !== "request") throw new Error("A command's stream must start with its request.");
  const { command } = ExecRequest.parse(JSON.parse(first.value.data.toString()));
  const { directory, environment } = await place();
  if (!isOpen(stream)) return CANNOT_RUN;

  const cwd = existsSync(directory) ? directory : homedir();
  // Through bash, which adds what the startup script has exported.
  const wrapped = ["-c", 'exec "$0" "$@"', `${DESKTOP_FILES}/shell/foreground`, ...command];
  const child = spawn("/bin/bash", wrapped, { cwd, env: environment });
  stream.on("close", () => child.kill());
  feed(frames, child.stdin.on("error", ignore)).catch(() => child.kill());

  async function relay(kind: "stdout" | "stderr", output: Readable): Promise<void> {
    for await (const chunk of output) await send(stream, encodeFrame(kind, chunk));
  }
  await Promise.all([once(child, "exit"), relay("stdout", child.stdout), relay("stderr", child.stderr)]);
  return child.signalCode ? 128 + constants.signals[child.signalCode] : (child.exitCode ?? CANNOT_RUN);
}

async function feed(frames: AsyncIterable<Frame>, stdin: Writable): Promise<void> {
  for await (const { kind, data } of frames) {
    if (kind !== "stdin") continue;
    if (data.length === 0) stdin.end();
    else await send(stdin, data);
  }
  stdin.end();
}

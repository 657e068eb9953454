import { once } from "node:events";
import type { Readable } from "node:stream";
import { promisify } from "node:util";
import { SOCKET_REFUSED, sockets } from "@deskhand/protocol";
import { ExecExit, encodeFrame, readFrames } from "@deskhand/protocol/link";
import { createWebSocketStream, type WebSocket } from "ws";
import { UserError } from "../../../base/errors.ts";
import type { Server } from "../../client/server.ts";
import { openSocket, socketFailure } from "./socket.ts";

export interface Pipes {
  /** With none, the command's input is empty. */
  stdin: Readable | undefined;
  stdout(bytes: Buffer): Promise<void> | void;
  stderr(bytes: Buffer): Promise<void> | void;
}

/** Runs a command in a task's sandbox, and returns its exit status. */
export async function exec(server: Server, task: string, command: string[], pipes: Pipes): Promise<number> {
  const socket = openSocket(server, sockets.exec, { task });
  const closed = new Promise<string>((resolve) =>
    socket.once("close", (code, reason) => resolve(code === SOCKET_REFUSED ? reason.toString() : "")),
  );
  // Made before the socket opens, so that no early frame is missed. Its errors arrive through the loop below.
  const incoming = createWebSocketStream(socket).on("error", () => {});
  await once(socket, "open").catch((error: Error) => {
    throw socketFailure(server, error);
  });
  try {
    // A failure to send means that the command has ended, and what arrives says how.
    sendInput(socket, command, pipes.stdin).catch(() => {});
    for await (const { kind, data } of readFrames(incoming)) {
      if (kind === "stdout" || kind === "stderr") await pipes[kind](data);
      if (kind === "exit") return ExecExit.parse(JSON.parse(data.toString())).code;
    }
    throw new UserError("exec_ended", (await closed) || "The connection was lost before the command ended.");
  } finally {
    pipes.stdin?.destroy();
    socket.terminate();
  }
}

async function sendInput(socket: WebSocket, command: string[], stdin: Readable | undefined): Promise<void> {
  const send = promisify<Buffer, void>((frame, done) => socket.send(frame, (error) => done(error, undefined)));
  await send(encodeFrame("request", JSON.stringify({ command })));
  try {
    for await (const chunk of stdin ?? []) await send(encodeFrame("stdin", chunk));
  } finally {
    await send(encodeFrame("stdin", ""));
  }
}

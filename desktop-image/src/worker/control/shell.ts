import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Duplex, Writable } from "node:stream";
import { END_OF_REPLAY, TerminalRequest } from "@deskhand/protocol";
import { readLines } from "@deskhand/protocol/link";
import { ignore } from "../../shared/failures.ts";
import { DESKTOP_FILES } from "../../shared/places.ts";
import { chunksOf } from "../../shared/streams.ts";

const TERMINAL = `${DESKTOP_FILES}/terminal`;
const HISTORY_BYTES = 512 * 1024;
/** The shell's output waits while every viewer is this far behind, so that Ctrl-C shows at once. */
const AHEAD_BYTES = 128 * 1024;
/** A viewer this far behind the others is dropped. It connects again, and is sent the history. */
const MAX_BEHIND_BYTES = 4 * 1024 * 1024;
const MAX_UNREAD_INPUT_BYTES = 8 * 1024 * 1024;

type Shell = (viewer: Duplex) => Promise<void>;

/** The Terminal tab's shells, one for each person. */
export function createShells(): (viewer: Duplex, person: string) => Promise<void> {
  const shells = new Map<string, Shell>();
  return (viewer, person) => {
    const shell = shells.get(person) ?? createShell();
    shells.set(person, shell);
    return shell(viewer);
  };
}

/** A shell starts with its first viewer and outlives them all. */
function createShell(): Shell {
  const behind = new Map<Duplex, number>();
  let history: Buffer[] = [];
  let historyBytes = 0;
  let pty: ChildProcessWithoutNullStreams | undefined;

  function regulate(): void {
    if (behind.size > 0 && Math.min(...behind.values()) > AHEAD_BYTES) pty?.stdout.pause();
    else pty?.stdout.resume();
  }

  /** From the start of a line, so that it does not begin inside a character or an escape sequence. */
  function recent(): Buffer {
    const all = Buffer.concat(history);
    const from = all.length - HISTORY_BYTES;
    return from <= 0 ? all : all.subarray(Math.max(from, all.indexOf("\n", from) + 1));
  }

  function show(output: Buffer): void {
    history.push(output);
    historyBytes += output.length;
    if (historyBytes > 2 * HISTORY_BYTES || history.length > 4096) {
      history = [recent()];
      historyBytes = history[0]?.length ?? 0;
    }
    for (const [viewer, bytes] of behind) {
      behind.set(viewer, bytes + output.length);
      if (Math.max(bytes, viewer.writableLength) > MAX_BEHIND_BYTES) viewer.destroy();
      else if (viewer.writable) viewer.write(output);
    }
    regulate();
  }

  function start(columns: number, rows: number): ChildProcessWithoutNullStreams {
    const child = spawn(`${TERMINAL}/pty`, [String(columns), String(rows), `${TERMINAL}/shell`], {
      env: { ...process.env, TERM: "xterm-256color", COLORTERM: "truecolor" },
      stdio: ["pipe", "pipe", "pipe", "pipe"],
    });
    for (const pipe of child.stdio) pipe?.on("error", ignore);
    for (const output of [child.stdout, child.stderr]) output.on("data", show);
    return child.on("error", ignore).on("close", () => {
      pty = undefined;
      for (const viewer of behind.keys()) viewer.destroy();
    });
  }

  function obey(viewer: Duplex, request: TerminalRequest): void {
    if (request.type === "shown") {
      behind.set(viewer, Math.max(0, (behind.get(viewer) ?? 0) - request.bytes));
      regulate();
    } else if (request.type === "input") {
      // Waiting for room here would also hold up the `shown` that the shell may be waiting for.
      if (pty && pty.stdin.writableLength < MAX_UNREAD_INPUT_BYTES) pty.stdin.write(request.text);
    } else if (pty) (pty.stdio[3] as Writable).write(`${request.columns} ${request.rows}\n`);
    else pty = start(request.columns, request.rows);
  }

  return async (viewer) => {
    const replay = Buffer.concat([recent(), Buffer.from(END_OF_REPLAY.sequence)]);
    viewer.write(replay);
    behind.set(viewer, replay.length);
    try {
      for await (const line of readLines(chunksOf(viewer))) obey(viewer, TerminalRequest.parse(JSON.parse(line)));
    } finally {
      behind.delete(viewer);
      viewer.destroy();
      regulate();
    }
  };
}

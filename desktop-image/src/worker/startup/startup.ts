import { randomUUID } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import type { StartupRun } from "@deskhand/protocol";
import pLimit from "p-limit";
import { ignore, reasonOf } from "../../shared/failures.ts";
import { DESKTOP_FILES, RUNTIME } from "../../shared/places.ts";
import { bounded, tailOf } from "../../shared/plain-text.ts";
import { type Deferred, deferred } from "../../shared/waiting.ts";
import type { Pane, Terminal } from "../desktop/terminal.ts";
import type { Emit } from "../link/keeper.ts";
import { openLog } from "./log.ts";
import { createOutputReader } from "./output.ts";
import { notingExports, toRunnable } from "./script.ts";

export interface Startup {
  /** Ends the last run, with any servers that it left, and starts another. */
  run(script: string): void;
  /** Resolves when no run is under way. */
  ended(): Promise<void>;
  /** How things stand, in words for the agent. */
  describe(): string;
  /** The same, if that has changed since it was last given. */
  news(): string[];
}

interface Run extends StartupRun {
  end: Deferred<void>;
  toldState?: StartupRun["state"];
}

const TAIL_CHARACTERS = 6000;
const FIRST_REPORT_MS = 500;
const SLOWEST_REPORT_MS = 10_000;

export function createStartup({ terminal, home, emit }: { terminal: Terminal; home: string; emit: Emit }): Startup {
  const logPath = join(home, ".local/state/deskhand/startup.log");
  const inOrder = pLimit(1);
  let current: Run | undefined;
  let pane: Pane | undefined;

  function report(run: Run): void {
    if (run !== current) return;
    emit({ type: "startup", run: { state: run.state, exitCode: run.exitCode, tail: bounded(run.tail, 8000) } });
  }

  function finish(run: Run, exitCode: number | null, remark = ""): void {
    if (run.state !== "running") return;
    run.state = exitCode === 0 ? "succeeded" : "failed";
    run.exitCode = exitCode;
    run.tail += remark;
    report(run);
    run.end.resolve();
  }

  async function start(run: Run, script: string): Promise<void> {
    await pane?.close();
    pane = undefined;
    if (run !== current) return;
    const { text, interpreter } = toRunnable(script);
    const mark = randomUUID();
    const [path, copyTo] = [`${RUNTIME}/startup.sh`, `${RUNTIME}/startup-${mark}.sock`];
    await Promise.all([writeFile(path, text, { mode: 0o755 }), mkdir(dirname(logPath), { recursive: true })]);
    const log = openLog(logPath);
    const read = createOutputReader(mark);
    let timer: NodeJS.Timeout | undefined;
    let delay = FIRST_REPORT_MS;

    function take(chunk: string): void {
      for (const piece of read(chunk)) {
        if (run !== current) return;
        log(piece.text);
        if (run.state !== "running") continue;
        run.tail = tailOf(run.tail + piece.text, TAIL_CHARACTERS);
        if (piece.exitCode !== undefined) finish(run, piece.exitCode);
        // Ever less often, since a script that never returns may print for ever.
        if (timer) continue;
        timer = setTimeout(() => {
          timer = undefined;
          delay = Math.min(delay * 1.2, SLOWEST_REPORT_MS);
          if (run.state === "running") report(run);
        }, delay);
      }
    }

    const server = createServer((socket) => {
      server.close();
      socket.setEncoding("utf8").on("data", take).on("error", ignore);
      socket.on("close", () => finish(run, null, "\nThe terminal was closed before the script ended."));
    }).listen(copyTo);
    const command = [`${DESKTOP_FILES}/terminal/startup`, mark, ...notingExports(interpreter), path];
    pane = await terminal.openPane({ title: "Startup script", command, copyTo });
  }

  function describe(): string {
    if (!current) return "This project has no startup script.";
    const { state, exitCode, tail } = current;
    const outcome = {
      running: "is still running. The startup_status tool can wait for it to end",
      succeeded: "has finished",
      failed: exitCode === null ? "failed" : `failed with status ${exitCode}`,
    }[state];
    const ending = state === "succeeded" || !tail.trim() ? "" : ` The end of it:\n${tailOf(tail, 2000).trimEnd()}`;
    return `The project's startup script ${outcome}. Its output is in ${logPath}.${ending}`;
  }

  return {
    describe,

    run(script) {
      current?.end.resolve();
      const run: Run = { state: "running", exitCode: null, tail: "", end: deferred() };
      current = run;
      report(run);
      inOrder(() => start(run, script)).catch((error) =>
        finish(run, null, `The script could not be started: ${reasonOf(error)}`),
      );
    },

    async ended() {
      while (current?.state === "running") await current.end.promise;
    },

    news() {
      if (!current || current.toldState === current.state) return [];
      current.toldState = current.state;
      return [describe()];
    },
  };
}

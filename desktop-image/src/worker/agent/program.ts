import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { Readable, Writable } from "node:stream";
import { ignore } from "../../shared/failures.ts";
import { freeze } from "../../shared/freeze.ts";
import { plain, tailOf } from "../../shared/plain-text.ts";
import { within } from "../../shared/waiting.ts";

export interface Program {
  pid: number | undefined;
  input: WritableStream<Uint8Array>;
  output: ReadableStream<Uint8Array>;
  /** How it ended, as the end of a sentence. */
  ended: Promise<string>;
  /** Holds it and its commands still, until the returned function is called. */
  pause(): () => void;
  stop(): Promise<void>;
}

const STDERR_CHARACTERS = 2000;

/** The agent and its commands give way to the desktop, so that it starts quickly and stays smooth. */
export function startProgram(command: string[], directory: string, env: NodeJS.ProcessEnv): Program {
  const killsBefore = countMemoryKills();
  const child = spawn("/usr/bin/nice", ["-n", "10", ...command], { cwd: directory, env, detached: true });
  let stderr = "";
  child.stdin.on("error", ignore);
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr = tailOf(stderr + text, STDERR_CHARACTERS);
  });
  const stderrClosed = new Promise((resolve) => child.stderr.on("close", resolve));

  const ended = new Promise<string>((resolve) => {
    child.on("error", (error) => resolve(`could not be started: ${error.message}.`));
    child.on("exit", async (code, signal) => {
      await within(stderrClosed, { ms: 200 });
      resolve(describeEnd({ code, signal, memoryRanOut: countMemoryKills() > killsBefore, stderr }));
    });
  });

  return {
    pid: child.pid,
    input: Writable.toWeb(child.stdin) as WritableStream<Uint8Array>,
    output: Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>,
    ended,
    pause: () => (child.pid && child.exitCode === null && child.signalCode === null ? freeze(child.pid) : ignore),
    async stop() {
      child.kill("SIGTERM");
      // A paused program would not hear that.
      child.kill("SIGCONT");
      if (!(await within(ended, { ms: 2000 }))) child.kill("SIGKILL");
      await within(ended, { ms: 2000 });
    },
  };
}

interface End {
  code: number | null;
  signal: string | null;
  memoryRanOut: boolean;
  stderr: string;
}

export function describeEnd({ code, signal, memoryRanOut, stderr }: End): string {
  const killed = signal === "SIGKILL" && memoryRanOut ? "ran out of memory" : `was killed by ${signal}`;
  const lastWords = plain(stderr).trim();
  return `${signal ? killed : `exited with status ${code}`}.${lastWords && ` Its last output:\n${lastWords}`}`;
}

function countMemoryKills(): number {
  for (const path of ["/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control"]) {
    try {
      return Number(/^oom_kill (\d+)$/m.exec(readFileSync(path, "utf8"))?.[1] ?? 0);
    } catch {
      // This is the other version of cgroups.
    }
  }
  return 0;
}

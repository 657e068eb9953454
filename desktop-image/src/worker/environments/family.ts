import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { below, signal } from "../../shared/freeze.ts";
import { within } from "../../shared/waiting.ts";

/** A command, and all that it ever starts. */
export interface Family {
  /** Both of its outputs. */
  output: Readable;
  /** The command's own exit status. */
  status: Promise<number>;
  /** Resolves when no process of it is left. */
  gone: Promise<unknown>;
  /** The first is the one that adopts the others. */
  members(): number[];
  /** Keeps the command from going on to its next line. */
  halt(): void;
  end(): Promise<void>;
}

const GRACE_MS = 10_000;
const KILL_EVERY_MS = 200;

/** Adopts the command's orphans, so that even a daemon stays below it. Node cannot ask for that. */
const ADOPTER = `
import ctypes, os, subprocess, sys
PR_SET_CHILD_SUBREAPER = 36
ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
command = subprocess.Popen(sys.argv[1:], stderr=1)
try:
    while True:
        pid, status = os.wait()
        if pid == command.pid and command.returncode is None:
            command.returncode = code = os.waitstatus_to_exitcode(status)
            os.write(3, b"%d" % (128 - code if code < 0 else code))
            os.close(3)
except ChildProcessError:
    pass
`;

export function startFamily(command: string[], cwd: string, env: NodeJS.ProcessEnv): Family {
  const args = ["-IS", "-c", ADOPTER, "/usr/bin/env", "--", ...command];
  const root = spawn("/usr/bin/python3", args, {
    cwd,
    env,
    detached: true,
    stdio: ["ignore", "pipe", "inherit", "pipe"],
  });
  const gone = once(root, "exit");
  const members = () => (root.pid && root.exitCode === null && root.signalCode === null ? below(root.pid) : []);
  const tell = (name: NodeJS.Signals) => {
    for (const pid of members().slice(1)) signal(pid, name);
  };
  return {
    output: root.stdout as Readable,
    status: text(root.stdio[3] as Readable).then((said) => Number(said || 1)),
    gone,
    members,
    halt() {
      if (!root.pid) return;
      signal(-root.pid, "SIGSTOP");
      signal(root.pid, "SIGCONT");
    },
    async end() {
      tell("SIGTERM");
      tell("SIGCONT");
      for (let ms = GRACE_MS; !(await within(gone, { ms })); ms = KILL_EVERY_MS) tell("SIGKILL");
    },
  };
}

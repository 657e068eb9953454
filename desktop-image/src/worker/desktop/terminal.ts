import { renameSync, writeFileSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { shellWord } from "@deskhand/protocol/link";
import { ignore, succeeds } from "../../shared/failures.ts";
import { DESKTOP_FILES, RUNTIME } from "../../shared/places.ts";
import { poll } from "../../shared/waiting.ts";
import type { Display } from "./display.ts";
import { keepRunning, launch, run } from "./programs.ts";

/** One xterm on a tmux session, which outlives it: the agent's commands above, and a shell below. */
export interface Terminal {
  /** Lets the shell start. */
  enter(directory: string, environment: NodeJS.ProcessEnv): void;
  /** Adds to the agent's pane. The caller has made the text harmless. */
  show(text: string): void;
  /** Runs a command in a new pane between the two, and copies all that the pane shows to a socket. */
  openPane(pane: { title: string; command: string[]; copyTo: string }): Promise<Pane>;
}

export interface Pane {
  /** Also ends what the pane's command left in the background. */
  close(): Promise<void>;
}

const BACKLOG_CHARACTERS = 32_000;
const MAX_UNSHOWN_BYTES = 256 * 1024;

function tmux(...args: string[]): Promise<string> {
  return run("tmux", ["-S", `${RUNTIME}/tmux.sock`, ...args]);
}

export function startTerminal(display: Display): Terminal {
  const viewers = new Set<Socket>();
  let backlog = "";
  createServer((socket) => {
    viewers.add(socket);
    socket.on("error", ignore).on("close", () => viewers.delete(socket));
    socket.resume().write(backlog);
  }).listen(`${RUNTIME}/activity.sock`);

  keepRunning("The terminal", async () => {
    await display.managed();
    const env = { ...process.env, XENVIRONMENT: `${DESKTOP_FILES}/terminal/xterm.resources` };
    return launch("xterm", ["-name", "desk", "-e", `${DESKTOP_FILES}/terminal/attach`], env);
  });

  return {
    enter(directory, environment) {
      const exports = Object.entries(environment)
        .filter(([name, value]) => value !== process.env[name])
        .map(([name, value = ""]) => `export ${name}=${shellWord(value)}\n`);
      writeFileSync(`${RUNTIME}/environment.new`, `${exports.join("")}cd ${shellWord(directory)}\n`);
      renameSync(`${RUNTIME}/environment.new`, `${RUNTIME}/environment`);
      // A session that starts later finds the file.
      tmux("wait-for", "-S", "entered").catch(ignore);
    },

    show(text) {
      backlog += text;
      if (backlog.length > 2 * BACKLOG_CHARACTERS)
        backlog = backlog.slice(backlog.indexOf("\n", backlog.length - BACKLOG_CHARACTERS) + 1);
      for (const viewer of viewers) if (viewer.writableLength < MAX_UNSHOWN_BYTES) viewer.write(text);
    },

    async openPane({ title, command, copyTo }) {
      await poll(() => tmux("show-options", "-gv", "@laid-out"), { everyMs: 50, forMs: 30_000 });
      // As one sequence, so that the copy starts before tmux reads the command's first byte.
      const made = await tmux(
        ...["split-window", "-t", "desk:.{top}", "-l", "45%", "-P", "-F", "#{pane_id} #{pane_pid}", ...command, ";"],
        ...["pipe-pane", `exec socat -u STDIN UNIX-CONNECT:${copyTo}`, ";"],
        ...["set-option", "-p", "@title", title, ";"],
        ...["select-pane", "-t", "desk:.{bottom}"],
      );
      const [id = "", session = ""] = made.trim().split(" ");
      return {
        async close() {
          const signal = (name: string) => succeeds(run("pkill", [`-${name}`, "--session", session]));
          await signal("TERM");
          await tmux("kill-pane", "-t", id).catch(ignore);
          // A server should have let go of its port before its script runs again.
          await poll(async () => !(await signal("0")), { everyMs: 50, forMs: 2000 });
          await signal("KILL");
        },
      };
    },
  };
}

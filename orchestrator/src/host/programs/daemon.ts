import { spawn } from "node:child_process";
import { closeSync, openSync, readFileSync, renameSync, statSync } from "node:fs";
import { type Command, lastLines, SYSTEM_PATH } from "./command.ts";

const MAX_LOG_BYTES = 5 * 1024 * 1024;

export interface Daemon {
  hasExited(): boolean;
}

/** Starts a program in a session of its own, so that it outlives this process and does not get its Ctrl-C. */
export function startDaemon([program, ...args]: Command, logFile: string): Daemon {
  if ((statSync(logFile, { throwIfNoEntry: false })?.size ?? 0) > MAX_LOG_BYTES) renameSync(logFile, `${logFile}.1`);
  const log = openSync(logFile, "a", 0o600);
  const child = spawn(program, args, {
    cwd: "/",
    detached: true,
    env: { PATH: SYSTEM_PATH, LC_ALL: "C" },
    stdio: ["ignore", log, log],
  });
  closeSync(log);
  let exited = false;
  const onExit = (): void => {
    exited = true;
  };
  child.on("exit", onExit).on("error", onExit).unref();
  return { hasExited: () => exited };
}

export function logTail(logFile: string): string {
  return lastLines(readFileSync(logFile, "utf8"), 5);
}

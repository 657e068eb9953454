import { spawnSync } from "node:child_process";
import { basename } from "node:path";
import { readIfPresent } from "./files.ts";

export interface LiveProcess {
  name: string;
  /** Tells this process from a later one that is given the same pid. */
  started: string;
}

/** Undefined when the process is gone, or is a zombie. */
export function findProcess(pid: number): LiveProcess | undefined {
  if (!Number.isInteger(pid) || pid <= 0) return undefined;
  if (process.platform !== "linux") {
    // The start is compared between processes, whose languages and time zones may differ.
    const env = { ...process.env, LC_ALL: "C", TZ: "UTC" };
    const { stdout } = spawnSync("ps", ["-o", "lstart=,comm=", "-p", String(pid)], { encoding: "utf8", env });
    return stdout.trim() ? { started: stdout.slice(0, 24), name: basename(stdout.slice(24).trim()) } : undefined;
  }
  const [, name, rest] = /^\d+ \((.*)\) (.*)/s.exec(readIfPresent(`/proc/${pid}/stat`) ?? "") ?? [];
  const fields = rest?.split(" ") ?? [];
  return name === undefined || fields[0] === "Z" ? undefined : { name, started: fields[19] ?? "" };
}

/** The pid on a file's first line, if that process still runs the named program. */
export function livePid(pidFile: string, name: string): number | undefined {
  const pid = Number.parseInt(readIfPresent(pidFile) ?? "", 10);
  return findProcess(pid)?.name === name ? pid : undefined;
}

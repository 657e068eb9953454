import { readdirSync, readFileSync } from "node:fs";

const TICKS_PER_SECOND = 100;

export interface Process {
  pid: number;
  parent: number;
  name: string;
  cpuSeconds: number;
}

export function listProcesses(): Process[] {
  return readdirSync("/proc")
    .filter((entry) => /^\d+$/.test(entry))
    .flatMap((entry) => {
      try {
        const stat = readFileSync(`/proc/${entry}/stat`, "utf8");
        const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
        const name = stat.slice(stat.indexOf("(") + 1, stat.lastIndexOf(")"));
        const cpuSeconds = (Number(fields[11]) + Number(fields[12])) / TICKS_PER_SECOND;
        return [{ pid: Number(entry), parent: Number(fields[1]), name, cpuSeconds }];
      } catch {
        // It ended while the table was read.
        return [];
      }
    });
}

export function withDescendants(roots: number[]): number[] {
  const all = listProcesses();
  const found = new Set(roots);
  for (const pid of found) for (const child of all) if (child.parent === pid) found.add(child.pid);
  return [...found];
}

/** Returns a function that gives the percent of one core that these processes have used since. */
export function watchCpu(pids: number[]): () => number {
  const began = performance.now();
  const before = new Map(listProcesses().map(({ pid, cpuSeconds }) => [pid, cpuSeconds]));
  return () => {
    const watched = listProcesses().filter(({ pid }) => pids.includes(pid));
    const seconds = watched.reduce((sum, { pid, cpuSeconds }) => sum + cpuSeconds - (before.get(pid) ?? 0), 0);
    return (100_000 * seconds) / (performance.now() - began);
  };
}

/** Proportional set size, where a shared page counts once. `own` leaves out programs' files, which all sandboxes share. */
export function memoryMb(pids: number[]): { all: number; own: number } {
  const rollups = pids.flatMap((pid) => {
    try {
      return readFileSync(`/proc/${pid}/smaps_rollup`, "utf8");
    } catch (error) {
      // It has ended since it was listed, as Postgres's do when a connection is idle.
      if (["ENOENT", "ESRCH"].includes((error as NodeJS.ErrnoException).code ?? "")) return [];
      throw error;
    }
  });
  const total = (field: RegExp) => rollups.reduce((sum, rollup) => sum + Number(field.exec(rollup)?.[1]), 0) / 1024;
  const all = total(/^Pss:\s+(\d+)/m);
  return { all, own: all - total(/^Pss_File:\s+(\d+)/m) };
}

import { readdirSync, readFileSync } from "node:fs";

export function processes(): { pid: number; parent: number; stopped: boolean }[] {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap((name) => {
      try {
        const stat = readFileSync(`/proc/${name}/stat`, "utf8");
        const [state, parent] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
        return [{ pid: Number(name), parent: Number(parent), stopped: state === "T" }];
      } catch {
        return [];
      }
    });
}

/** A process, and then all below it. */
export function below(root: number): number[] {
  const all = processes();
  const found = new Set([root]);
  for (const ancestor of found) for (const { pid, parent } of all) if (parent === ancestor) found.add(pid);
  return [...found];
}

export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has ended, or it is another user's: a package being installed.
  }
}

/**
 * Stops a process and all below it, and returns what lets them go on. A server that an earlier command left in the
 * background is no longer below it, so it keeps serving.
 */
export function freeze(root: number): () => void {
  const frozen = new Set<number>();
  // Parents go first, and the table is read again after each generation, so that no new child slips through.
  for (let found = [root]; found.length > 0; ) {
    for (const pid of found) {
      signal(pid, "SIGSTOP");
      frozen.add(pid);
    }
    const next = processes().filter(({ pid, parent, stopped }) => frozen.has(parent) && !frozen.has(pid) && !stopped);
    found = next.map(({ pid }) => pid);
  }
  return () => {
    for (const pid of [...frozen].reverse()) signal(pid, "SIGCONT");
  };
}

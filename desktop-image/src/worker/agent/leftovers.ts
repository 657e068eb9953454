import { readlinkSync } from "node:fs";
import { processes, signal } from "../../shared/freeze.ts";

/**
 * For an agent whose commands outlive a cancelled turn. The returned function ends the process groups that the agent
 * has started since this call. A server that a command left in the background is no longer below the agent, and stays.
 */
export function watchCommands(agent: number, modules: string): () => void {
  const before = new Set(below(agent));
  return () => {
    for (const pid of below(agent)) {
      // Only a group's leader has a group of its number.
      if (!before.has(pid) && !programOf(pid).startsWith(modules)) signal(-pid, "SIGKILL");
    }
  };
}

function below(root: number): number[] {
  const all = processes();
  const found = new Set([root]);
  for (const ancestor of found) for (const { pid, parent } of all) if (parent === ancestor) found.add(pid);
  return [...found];
}

function programOf(pid: number): string {
  try {
    return readlinkSync(`/proc/${pid}/exe`);
  } catch {
    return "";
  }
}

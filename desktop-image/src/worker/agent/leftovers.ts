import { readlinkSync } from "node:fs";
import { below, signal } from "../../shared/freeze.ts";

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

function programOf(pid: number): string {
  try {
    return readlinkSync(`/proc/${pid}/exe`);
  } catch {
    return "";
  }
}

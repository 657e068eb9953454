import { cut } from "@deskhand/protocol";
import { messageOf } from "../../../base/errors.ts";
import { createLocks } from "../../../base/locks.ts";
import type { Log } from "../../../base/log.ts";
import type { ToolRegistry } from "./tool-registry.ts";

export interface Failure {
  /** A sentence for people. */
  reason: string;
  /** Until then, asking again gives this same failure. */
  retryAt: number;
}

/** Learns the default registries that these toolchains need and the preset lacks. `onWait` hears each one's name. */
export type Learn = (toolchains: string[], onWait?: (name: string) => void) => Promise<Failure[]>;

interface Dependencies {
  log: Log;
  /** The tools of which the server has no program, no setting and no answer. */
  lacking(): Promise<ToolRegistry[]>;
  /** Gets its answer into the preset, or throws. */
  fetchAndAsk(tool: ToolRegistry): Promise<void>;
}

const FIRST_PAUSE_MS = 60_000;
const LONGEST_PAUSE_MS = 6 * 3_600_000;

/** One tool at a time, however many projects want it. */
export function createLearning({ log, lacking, fetchAndAsk }: Dependencies): Learn {
  const inTurn = createLocks();
  const failures = new Map<ToolRegistry, Failure & { count: number }>();
  const standingFailure = (tool: ToolRegistry) => {
    const failure = failures.get(tool);
    return failure && failure.retryAt > Date.now() ? failure : undefined;
  };

  async function attempt(tool: ToolRegistry): Promise<Failure | undefined> {
    if (!(await lacking()).includes(tool)) return;
    try {
      await fetchAndAsk(tool);
      log.info({ registry: tool.name }, "Learnt a registry's address from a tool that was fetched for it");
    } catch (error) {
      const count = failures.get(tool)?.count ?? 0;
      // A failed download may be named with its mirror's password or token.
      const cause = cut(messageOf(error).replace(/(?<=:\/\/)(?:\S*@)?([^\s/]*)\S*/g, "$1"), 1000);
      const reason = `The server could not learn the address of the registry for ${tool.name}, and will try again later. Meanwhile, allow its hosts for the project. The cause: ${cause}`;
      log.warn(reason);
      const retryAt = Date.now() + Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS * 4 ** count);
      failures.set(tool, { reason, retryAt, count: count + 1 });
      return failures.get(tool);
    }
  }

  return async (toolchains, onWait) => {
    const failed: Failure[] = [];
    for (const tool of toolchains.length > 0 ? await lacking() : []) {
      if (!tool.serves.some((name) => toolchains.includes(name))) continue;
      if (!standingFailure(tool)) onWait?.(tool.name);
      const failure =
        standingFailure(tool) ?? (await inTurn("all", async () => standingFailure(tool) ?? attempt(tool)));
      if (failure) failed.push(failure);
    }
    return failed;
  };
}

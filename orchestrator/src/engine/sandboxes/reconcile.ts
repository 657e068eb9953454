import { messageOf, UserError } from "../../base/errors.ts";
import { decide, type Effect, type Facts, type Outcome } from "../../work/sandboxes/decide.ts";
import type { SandboxChange } from "../../work/sandboxes/states.ts";
import type { SandboxRow } from "../../work/sandboxes/tables.ts";

/** All that the reconciler touches, so that a simulation can stand in for the world. */
export interface SandboxWorld {
  /** Null when the task is gone. */
  observe(taskId: string): Promise<{ sandbox: SandboxRow; facts: Facts } | null>;
  /** Returns what it learnt, to be recorded with the step. */
  perform(effect: Effect, sandbox: SandboxRow): Promise<SandboxChange | undefined>;
  /** Does nothing if the row has changed since it was seen. */
  record(seen: SandboxRow, outcome: Outcome): Promise<void>;
}

const MAX_STEPS = 12;
const RETRY_MS = 1000;

/** Takes steps until there is nothing to do now. Returns when to look again, if waiting will not do. */
export async function reconcileSandbox(world: SandboxWorld, taskId: string): Promise<number | undefined> {
  for (let steps = 0; steps < MAX_STEPS; steps++) {
    const observed = await world.observe(taskId);
    if (!observed) return undefined;
    const { sandbox, facts } = observed;
    const { do: effect, change, refused, againInMs, ...rest } = decide(sandbox, facts);
    let learnt: SandboxChange | undefined;
    try {
      if (effect) learnt = await world.perform(effect, sandbox);
    } catch (error) {
      if (refused && error instanceof UserError) {
        await world.record(sandbox, refused(error.message));
        continue;
      }
      // The effect may or may not have happened. The next observation tells.
      const reason = messageOf(error);
      const shown = sandbox.state !== "failed" && sandbox.state !== "restarting" && sandbox.reason !== reason;
      if (shown) await world.record(sandbox, { change: { reason } });
      return RETRY_MS;
    }
    if (change) await world.record(sandbox, { change: { ...change, ...learnt }, ...rest });
    if (againInMs !== undefined || !(effect || change)) return againInMs;
  }
  return RETRY_MS;
}

import type { Log } from "../../base/log.ts";
import type { Links } from "../../engine/links/links.ts";

export interface FreshOptions {
  log: Log;
  links: Pick<Links, "get">;
}

/**
 * Between turns a person may change the checkout by hand, and the next checkpoint can be 20 s away.
 * These ask an awake sandbox for its work now. Where it cannot answer, the last checkpoint stands.
 */
export interface Freshener {
  checkpoint(taskId: string): Promise<void>;
  /** Also pushes what is committed. */
  save(taskId: string): Promise<void>;
}

const PATIENCE_MS = 20_000;

export function createFreshener({ log, links }: FreshOptions): Freshener {
  async function tolerate(taskId: string, call: Promise<unknown> | undefined): Promise<void> {
    await call?.catch((err: unknown) => log.info({ err, taskId }, "The sandbox did not hand over its newest work"));
  }
  return {
    checkpoint: (taskId) => tolerate(taskId, links.get(taskId)?.call("checkpoint", {}, PATIENCE_MS)),
    save: (taskId) => tolerate(taskId, links.get(taskId)?.call("save", { final: false }, PATIENCE_MS)),
  };
}

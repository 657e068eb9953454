import type { Log } from "../../base/log.ts";
import type { Runtime } from "../../host/runtime/runtime.ts";
import type { Feature } from "../../work/feature.ts";
import type { SandboxRow } from "../../work/sandboxes/tables.ts";
import type { Links } from "../links/links.ts";

interface Dependencies {
  log: Log;
  links: Links;
  runtime: Pick<Runtime, "remove">;
  parts: Feature[];
}

/** Removes what a deleted task had outside the database. What this misses, the sweep finds. */
export type Discard = (sandbox: SandboxRow) => Promise<void>;

export function createDiscard({ log, links, runtime, parts }: Dependencies): Discard {
  return async ({ id, taskId }) => {
    links.drop(taskId);
    const removals = [...parts.map((part) => part.forget?.(taskId)), ...(id === null ? [] : [runtime.remove(id)])];
    await Promise.all(removals).catch((err) =>
      log.warn({ taskId, err }, "A deleted task left something for the sweep"),
    );
  };
}

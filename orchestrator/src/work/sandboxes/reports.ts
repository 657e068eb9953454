import type { DeskEvent } from "@deskhand/protocol/link";
import type { SandboxChange } from "./states.ts";
import type { SandboxRow } from "./tables.ts";

/** What an event of the sandbox's present attempt changes in its row. The reconciler acts on it from there. */
export function sandboxChangeOf(sandbox: SandboxRow, event: DeskEvent, now: Date): SandboxChange | null {
  const starting = sandbox.phase === "launched";
  switch (event.type) {
    case "progress":
      return starting ? { reason: event.step } : null;
    case "ready":
      return starting ? { phase: "ready" } : null;
    case "start_failed":
    case "crashed":
      return { crash: event.reason };
    case "turn_ended": {
      const healthy = event.outcome === "completed" && sandbox.state === "running";
      return healthy ? { activeAt: now, restarts: 0, lastLog: null } : { activeAt: now };
    }
    case "damage":
      return { damage: event.text };
    case "startup":
      return { startup: event.run };
    case "disk":
      return { diskBytes: Math.round(event.bytes) };
    default:
      return null;
  }
}

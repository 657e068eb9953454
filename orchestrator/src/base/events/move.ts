import type { SandboxState } from "@deskhand/protocol";

/** A sandbox's change of state, for logs and metrics. */
export interface Move {
  from: SandboxState;
  to: SandboxState;
  attempt: number;
  reason: string | null;
}

import type { BranchRow } from "../core/tables.ts";
import type { FailureKind } from "../upstream/failures.ts";

export interface Failure {
  kind: FailureKind;
  message: string;
}

export interface Outcome {
  change: Pick<BranchRow, "state" | "reason" | "unreachable" | "tries" | "retryAt" | "told">;
  /** Who is to hear of it. */
  tell: "agent" | "person" | null;
}

/** After this many refusals in a row the agent cannot mend it, and telling it again would loop. */
const MAX_TOLD = 3;

export function outcomeOf(
  { tries, told }: Pick<BranchRow, "tries" | "told">,
  failure: Failure | null,
  retryDelaysMs: number[],
  now: Date,
): Outcome {
  const rest = { reason: failure?.message ?? null, unreachable: false, tries: 0, retryAt: null, told };
  if (!failure) return { change: { ...rest, state: null, told: 0 }, tell: null };
  if (failure.kind === "needs_credential") return { change: { ...rest, state: "needs_credential" }, tell: "person" };
  if (failure.kind === "refused") {
    return { change: { ...rest, state: "refused", told: told + 1 }, tell: told < MAX_TOLD ? "agent" : "person" };
  }
  const delay = retryDelaysMs[tries];
  if (delay === undefined) return { change: { ...rest, state: "refused", unreachable: true }, tell: "person" };
  const retryAt = new Date(now.getTime() + delay);
  return { change: { ...rest, state: "pending", tries: tries + 1, retryAt }, tell: null };
}

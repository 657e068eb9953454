import type { ModelLimits } from "../api/model-limits.ts";
import type { ModelFormat } from "../api/providers.ts";

/** The gateway holds a request in silence while it retries, and decides when to give up. An agent must outwait it. */
export const MODEL_PATIENCE_MS = 48 * 60 * 60_000;

/** The most tokens to ask for in one reply. Agents set that much of the window aside, so it is a third at most. */
export function replyTokens({ context, output }: ModelLimits, usual = 32_000): number {
  return Math.min(output ?? usual, Math.ceil((context ?? Number.POSITIVE_INFINITY) / 3));
}

/** The efforts that a format has no word for, and its nearest. */
const nearest: Partial<Record<ModelFormat, Record<string, string>>> = {
  anthropic: { none: "low", minimal: "low" },
  gemini: { none: "minimal", xhigh: "high", max: "high" },
};

export function effortIn(format: ModelFormat, { effort }: ModelLimits): string | null {
  return effort && (nearest[format]?.[effort] ?? effort);
}

import type { Variant } from "@deskhand/protocol";
import { titleOf } from "../../work/tasks/naming.ts";

/** What sets an approach apart, in a few words: its hint, agent and model. */
export function labelOf({ hint, agent, provider, model }: Variant, otherwise: string): string {
  return [hint && titleOf(hint), agent, model ?? provider].filter(Boolean).join(" · ") || otherwise;
}

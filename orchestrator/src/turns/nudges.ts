import { frameStage } from "@deskhand/protocol";
import type { CallInput } from "@deskhand/protocol/link";
import type { Nudge, TurnRow } from "./tables.ts";

const texts: Record<Nudge, string> = {
  length:
    "Your last reply was cut off at its limit of length. Go on from where it stopped, without repeating it. If it was a call of a tool, make it again in smaller parts.",
  unfinished: "Your last reply did not arrive whole. Go on from where you were.",
  outage: "The model provider failed for a moment. Go on from where you were.",
};

/** What takes the place of a turn's messages when the agent is told to go on. */
export function nudgeOf({ nudging, nudges, stage }: TurnRow): Pick<CallInput<"prompt">, "text" | "inputs"> | undefined {
  const nudge = nudging && nudges.at(-1);
  return nudge ? { text: `From Deskhand:\n${texts[nudge]}\n\n${frameStage(stage)}`, inputs: [] } : undefined;
}

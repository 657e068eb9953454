import type { LimitOverrides, LimitSource, ModelDetails } from "@deskhand/protocol";
import type { Facts } from "./asking/facts.ts";

export interface Knowledge {
  overrides: LimitOverrides;
  reported: Facts;
  catalogue: Facts;
  /** The service runs the model itself, so only the window bounds a reply. */
  local: boolean;
}

type Figure<T> = [value: T, source: LimitSource] | [value: null, source: null];

/** Up to this window, what an agent asks for when it is told nothing would crowd out the prompt. */
const SMALL_WINDOW = 65_536;
const LONGEST_SHARE = 32_768;

function first<T>(...choices: [T | null | undefined, LimitSource][]): Figure<T> {
  for (const [value, source] of choices) if (value !== null && value !== undefined) return [value, source];
  return [null, null];
}

/** A person's word wins, then the service's, then the catalogue's. */
export function settleLimits(knowledge: Knowledge): Pick<ModelDetails, "limits" | "sources"> {
  const { overrides, reported, catalogue, local } = knowledge;
  const said = <K extends "context" | "output" | "images" | "reasoning">(name: K, person = overrides[name]) =>
    first([person, "person"], [reported[name], "service"], [catalogue[name], "catalogue"]) as Figure<
      NonNullable<Facts[K]>
    >;
  const context = said("context");
  const output = leaveRoom(said("output"), context[0], local);
  const images = said("images");
  const effort = first([overrides.effort, "person"]);
  // Whoever asks for an effort takes the model to reason.
  const reasoning = said("reasoning", overrides.reasoning ?? (effort[0] && effort[0] !== "none" ? true : null));
  return {
    limits: { context: context[0], output: output[0], images: images[0], reasoning: reasoning[0], effort: effort[0] },
    sources: { context: context[1], output: output[1], images: images[1], reasoning: reasoning[1], effort: effort[1] },
  };
}

/** Agents ask for the whole output limit each time, and a service may refuse when that and the prompt pass its window. */
function leaveRoom(output: Figure<number>, context: number | null, local: boolean): Figure<number> {
  const [tokens, source] = output;
  if (context === null) return output;
  const quarter = Math.ceil(context / 4);
  if (tokens === null) return local || context <= SMALL_WINDOW ? [Math.min(quarter, LONGEST_SHARE), "window"] : output;
  return tokens <= (source === "person" ? context - 1 : context / 2) ? output : [quarter, "window"];
}

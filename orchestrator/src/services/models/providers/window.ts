import { type AgentDescriptor, formatCount, listOf } from "@deskhand/protocol";
import { shellWord } from "@deskhand/protocol/link";
import type { KnownModel } from "./known.ts";

export interface WindowWarning {
  /** The same for as long as the model, its window and the agents are. */
  key: string;
  text: string;
}

type Agent = Pick<AgentDescriptor, "label" | "smallestWindow">;

/** What is wrong with a model's window for these agents, and how to mend it. */
export function windowWarnings(known: KnownModel, agents: readonly Agent[]): WindowWarning[] {
  const { provider, model, limits, sources, reported, service } = known;
  const { context } = limits;
  if (context === null) return [];
  const command = `deskhand provider set ${shellWord(provider)} --model ${shellWord(model)} --context`;
  const served = service?.local ? reported.context : undefined;
  const warning = (about: string, text: string) => ({
    key: JSON.stringify([about, provider, model, context, served]),
    text,
  });
  const warnings: WindowWarning[] = [];

  if (service?.raise && served && context > served) {
    const text = `The window of ${model} is set to ${formatCount(context)} tokens, but ${service.label} gives it only ${formatCount(served)}. To raise it, ${service.raise(context)}.`;
    warnings.push(warning("overstated", text));
  }
  const cramped = agents.filter(({ smallestWindow }) => smallestWindow > context);
  if (cramped.length > 0) {
    const needs = listOf(cramped.map((agent) => `${agent.label} (${formatCount(agent.smallestWindow)} or more)`));
    const needed = Math.max(...cramped.map(({ smallestWindow }) => smallestWindow));
    const { trained = Infinity } = reported;
    const enough = Math.min(2 ** Math.ceil(Math.log2(needed)), Math.max(trained, needed));
    const ceiling =
      trained < needed
        ? ` This model was trained for only ${formatCount(trained)}, so that takes another model too.`
        : "";
    const remedy =
      sources.context === "person"
        ? `You set that figure. To raise it, run: ${command} ${enough}`
        : service?.raise
          ? `To raise it, ${service.raise(enough)}.${ceiling}`
          : `Choose a model with a larger one or, if this one takes more, run: ${command} ${enough}`;
    const text = `The window of ${model} is ${formatCount(context)} tokens, which is too small for ${needs}. ${remedy}`;
    warnings.push(warning(`small for ${needs}`, text));
  }
  return warnings;
}

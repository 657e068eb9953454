import {
  type AgentDescriptor,
  agents,
  CUSTOM_AGENT,
  findAgent,
  formatLabels,
  type ModelFormat,
  type ProjectSettings,
} from "@deskhand/protocol";
import type { AssignedAgent } from "@deskhand/protocol/link";
import { UserError } from "../../base/errors.ts";
import type { ModelChoice } from "../models/providers/known.ts";

const either = new Intl.ListFormat("en", { type: "disjunction" });

export function agentNamed(name: string): AgentDescriptor {
  const agent = findAgent(name);
  if (agent) return agent;
  const known = agents.map((each) => each.name).join(", ");
  throw new UserError("unknown_agent", `There is no agent ${JSON.stringify(name)}. There is: ${known}.`);
}

/** The wire format in which this agent will ask this model. It throws if the two cannot work together. */
export function pairUp(
  { agent: name, agentCommand }: Pick<ProjectSettings, "agent" | "agentCommand">,
  model: Pick<ModelChoice, "provider" | "format" | "scripted">,
): ModelFormat {
  const agent = agentNamed(name);
  if (name === CUSTOM_AGENT && !agentCommand.trim()) {
    throw new UserError("no_agent_command", "A custom agent needs its ACP command. Give it in the project's settings.");
  }
  if (model.scripted) return agent.formats[0];
  if (agent.formats.includes(model.format)) return model.format;
  const able = agents.filter((other) => other.name !== CUSTOM_AGENT && other.formats.includes(model.format));
  throw new UserError(
    "agent_format",
    `${agent.label} speaks only ${either.format(agent.formats.map((format) => formatLabels[format]))}, and the provider ${JSON.stringify(model.provider)} speaks ${formatLabels[model.format]}. Choose another provider, or ${either.format(able.map(({ label }) => label))} as the agent.`,
  );
}

/** What a sandbox is told of its agent. It throws as `pairUp` does. */
export function assignedAgent(settings: ProjectSettings, model: ModelChoice): AssignedAgent {
  return {
    name: settings.agent,
    model: model.model,
    format: pairUp(settings, model),
    limits: model.limits,
    hostedTools: settings.hostedTools,
    command: settings.agentCommand,
    asks: settings.permissions === "ask",
  };
}

import type { AgentChoice, ProjectSettings } from "@deskhand/protocol";
import type { TaskRow } from "./tables.ts";

/** A task's own choice of agent and model, over its project's. */
export function choiceOf(
  settings: ProjectSettings,
  own: AgentChoice,
): Pick<ProjectSettings, "agent" | "provider" | "model"> {
  // The project's model belongs to the project's provider.
  const model = own.model ?? (own.provider === undefined || own.provider === settings.provider ? settings.model : null);
  return { agent: own.agent ?? settings.agent, provider: own.provider ?? settings.provider, model };
}

export function modelOf({
  provider,
  model,
  scripted,
}: {
  provider: string;
  model: string;
  scripted: boolean;
}): NonNullable<TaskRow["model"]> {
  return { provider, name: model, scripted };
}

import type { AgentDescriptor } from "./descriptor.ts";

/** Any ACP command from a project's settings. It finds the model gateway under the names that most agents read. */
export const custom: AgentDescriptor = {
  name: "custom",
  label: "Custom ACP command",
  runtime: "custom",
  forgetsUnanswered: true,
  formats: ["openai-chat", "anthropic", "openai-responses", "gemini"],
  packages: {},
  // Nothing is known of the program, so only a window that suits no coding agent gets a warning.
  smallestWindow: 8_000,
  needsRulesInPrompt: true,

  launch: ({ command, model, stateFolder, asks }) => ({
    command: ["/bin/bash", "-c", command],
    env: {
      DESKHAND_AGENT_STATE: stateFolder,
      DESKHAND_MODEL: model.name,
      DESKHAND_MODEL_FORMAT: model.format,
      DESKHAND_MODEL_URL: model.baseUrl,
      ...Object.fromEntries(
        Object.entries(model.limits).map(([name, value]) => [`DESKHAND_MODEL_${name.toUpperCase()}`, `${value ?? ""}`]),
      ),
      DESKHAND_PERMISSIONS: asks ? "ask" : "free",
      ANTHROPIC_API_KEY: model.key,
      ANTHROPIC_BASE_URL: model.baseUrl,
      GEMINI_API_KEY: model.key,
      GOOGLE_GEMINI_BASE_URL: model.baseUrl,
      OPENAI_API_KEY: model.key,
      OPENAI_BASE_URL: `${model.baseUrl}/v1`,
    },
  }),
};

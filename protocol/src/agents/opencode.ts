import type { ModelFormat } from "../providers.ts";
import type { AgentDescriptor, AgentSetting } from "./descriptor.ts";

/** Each of these is built into OpenCode. */
const providerPackages: Record<ModelFormat, string> = {
  anthropic: "@ai-sdk/anthropic",
  "openai-chat": "@ai-sdk/openai-compatible",
  "openai-responses": "@ai-sdk/openai",
  gemini: "@ai-sdk/google",
};

const switches = [
  "OPENCODE_PURE",
  "OPENCODE_DISABLE_AUTOUPDATE",
  "OPENCODE_DISABLE_DEFAULT_PLUGINS",
  "OPENCODE_DISABLE_LSP_DOWNLOAD",
  "OPENCODE_DISABLE_MODELS_FETCH",
  // A repository's own settings could name another provider, ask for permissions or fail to parse.
  "OPENCODE_DISABLE_PROJECT_CONFIG",
];

/** OpenCode fetches its plugin kit at start, in the background, unless its folder looks as if it has it. */
const PLUGIN_LOCK = { packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } } };

/** The default agent, which is in the image, so that a first task waits for no download. */
export const opencode: AgentDescriptor = {
  name: "opencode",
  label: "OpenCode",
  runtime: "opencode",
  formats: ["openai-chat", "anthropic", "openai-responses", "gemini"],
  packages: {},
  smallestWindow: 24_000,

  launch: (setting) => ({
    command: ["/usr/local/bin/opencode", "acp"],
    env: {
      ...Object.fromEntries(switches.map((name) => [name, "1"])),
      OPENCODE_CONFIG_CONTENT: JSON.stringify(configure(setting)),
      OPENCODE_DB: `${setting.stateFolder}/opencode.db`,
    },
    files: {
      [`${setting.home}/.config/opencode/node_modules/.keep`]: "",
      [`${setting.home}/.config/opencode/package-lock.json`]: JSON.stringify(PLUGIN_LOCK),
    },
  }),
};

function configure({ model, shell, guidance, asks }: AgentSetting): object {
  const id = `deskhand/${model.name}`;
  return {
    model: id,
    small_model: id,
    enabled_providers: ["deskhand"],
    provider: {
      deskhand: {
        npm: providerPackages[model.format],
        options: { baseURL: `${model.baseUrl}/v1`, apiKey: model.key },
        models: {
          [model.name]: {
            tool_call: true,
            attachment: true,
            modalities: { input: ["text", "image"], output: ["text"] },
            limit: { context: 128_000, output: 16_000 },
          },
        },
      },
    },
    shell,
    // A subagent's requests never reach the client, so it would wait for ever.
    permission: { "*": "allow", question: "deny", ...(asks && { bash: "ask", task: "deny" }) },
    // Switching off a repository's settings also hides its guidance, which is wanted.
    instructions: guidance ? [guidance] : [],
    agent: { title: { disable: true } },
    share: "disabled",
    snapshot: false,
    formatter: false,
    lsp: false,
  };
}

import type { ModelFormat } from "../api/providers.ts";
import type { AgentDescriptor, AgentSetting } from "./descriptor.ts";
import { effortIn, MODEL_PATIENCE_MS, replyTokens } from "./limits.ts";

/** Each of these is built into OpenCode. */
const providerPackages: Record<ModelFormat, string> = {
  anthropic: "@ai-sdk/anthropic",
  "openai-chat": "@ai-sdk/openai-compatible",
  "openai-responses": "@ai-sdk/openai",
  gemini: "@ai-sdk/google",
};

/** How each of them asks for an effort. */
const efforts: Record<ModelFormat, (effort: string) => object> = {
  anthropic: (effort) => ({ effort, thinking: { type: "adaptive" } }),
  "openai-chat": (reasoningEffort) => ({ reasoningEffort }),
  "openai-responses": (reasoningEffort) => ({ reasoningEffort }),
  gemini: (thinkingLevel) => ({ thinkingConfig: { includeThoughts: true, thinkingLevel } }),
};

const USUAL_WINDOW = 128_000;
const USUAL_REPLY = 16_000;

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
  // It passes each request to a server of its own, over connections that the server closes after six idle seconds.
  // On a busy machine, one is now and then closed just as it is used.
  lostRequest: "OpenCode service failure",
  // Its skills. It reads the rules and the guidance at each request.
  readsAtStart: [".agents", ".claude/skills", ".opencode"],

  launch: (setting) => ({
    command: ["/usr/local/bin/opencode", "acp"],
    env: {
      ...Object.fromEntries(switches.map((name) => [name, "1"])),
      OPENCODE_CONFIG_CONTENT: JSON.stringify(configure(setting)),
      // Its own catalogue of providers goes unused, and reading it takes nearly half of its start and a third of its memory.
      OPENCODE_MODELS_PATH: catalogueFile(setting),
      OPENCODE_DB: `${setting.stateFolder}/opencode.db`,
      // Otherwise it asks for 32,000 at most.
      OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX: `${limitOf(setting).output}`,
    },
    files: {
      [catalogueFile(setting)]: "{}",
      [rulesFile(setting)]: setting.rules,
      [`${setting.home}/.config/opencode/node_modules/.keep`]: "",
      [`${setting.home}/.config/opencode/package-lock.json`]: JSON.stringify(PLUGIN_LOCK),
    },
    rehearsal: ["/deskhand-rehearse-command", "/deskhand-rehearse-format"],
  }),
};

const catalogueFile = ({ home }: AgentSetting) => `${home}/.config/opencode/no-models.json`;
const rulesFile = ({ home }: AgentSetting) => `${home}/.config/opencode/deskhand.md`;

function limitOf({ model: { limits } }: AgentSetting): { context: number; output: number } {
  const context = limits.context ?? USUAL_WINDOW;
  return { context, output: replyTokens({ ...limits, context }, USUAL_REPLY) };
}

/** A command can name its own model, so these two reach the stand-in while every other prompt reaches the gateway. */
function rehearsing({ standInUrl, model }: AgentSetting): { provider: object; command: object } {
  if (!standInUrl) return { provider: {}, command: {} };
  const parts = Object.entries({ command: "openai-chat", format: model.format } as const);
  const models = parts.map(([name, format]) => [
    name,
    { tool_call: true, provider: { npm: providerPackages[format] } },
  ]);
  const commands = parts.map(([name]) => [`deskhand-rehearse-${name}`, { template: "Go", model: `stand-in/${name}` }]);
  const options = { baseURL: standInUrl, apiKey: model.key };
  return {
    provider: { "stand-in": { options, models: Object.fromEntries(models) } },
    command: Object.fromEntries(commands),
  };
}

function configure(setting: AgentSetting): object {
  const { model, shell, guidance, asks } = setting;
  const { images, reasoning } = model.limits;
  const effort = effortIn(model.format, model.limits);
  const id = `deskhand/${model.name}`;
  const { provider: standIn, command } = rehearsing(setting);
  return {
    model: id,
    small_model: id,
    enabled_providers: ["deskhand", ...Object.keys(standIn)],
    command,
    provider: {
      ...standIn,
      deskhand: {
        npm: providerPackages[model.format],
        options: {
          baseURL: `${model.baseUrl}/v1`,
          apiKey: model.key,
          headerTimeout: MODEL_PATIENCE_MS,
          chunkTimeout: MODEL_PATIENCE_MS,
        },
        models: {
          [model.name]: {
            tool_call: true,
            attachment: images !== false,
            modalities: { input: images === false ? ["text"] : ["text", "image"], output: ["text"] },
            limit: limitOf(setting),
            reasoning: reasoning ?? effort !== null,
            // With no variant of this name it takes its first, which thinks the least.
            variants: { default: effort ? efforts[model.format](effort) : {} },
          },
        },
      },
    },
    shell,
    // A subagent's requests never reach the client, so it would wait for ever.
    permission: { "*": "allow", question: "deny", ...(asks && { bash: "ask", task: "deny" }) },
    // Switching off a repository's settings also hides its guidance, which is wanted.
    instructions: [rulesFile(setting), ...(guidance ? [guidance] : [])],
    agent: { title: { disable: true } },
    share: "disabled",
    snapshot: false,
    formatter: false,
    lsp: false,
  };
}

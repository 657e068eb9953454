import type { ProviderKind } from "@deskhand/protocol";

/** What the form starts from for one service. */
export interface Preset {
  /** Also the provider's name, unless a person gives another. */
  value: string;
  label: string;
  kind: ProviderKind;
  /** `own` may be left empty, `start` is filled in, and `example` is only shown. */
  address: { own: string } | { start: string } | { example: string };
  addressHint: string;
  needsKey: boolean;
  /** Where the model must be named. */
  model?: { label: string; example: string };
  /** The formats that it speaks, where there is a choice. */
  kinds?: ProviderKind[];
  exampleHeader?: string;
}

const maker = { addressHint: "Leave it empty, unless you go through a proxy.", needsKey: true };
const ownServer = {
  kind: "openai-compatible",
  addressHint: "As the Deskhand server reaches it.",
  needsKey: false,
  kinds: ["openai-compatible", "anthropic", "openai"],
} satisfies Partial<Preset>;

export const presets: [Preset, ...Preset[]] = [
  {
    ...maker,
    value: "anthropic",
    label: "Anthropic",
    kind: "anthropic",
    address: { own: "https://api.anthropic.com" },
    exampleHeader: "anthropic-workspace-id: wrkspc_…",
  },
  { ...maker, value: "openai", label: "OpenAI", kind: "openai", address: { own: "https://api.openai.com" } },
  {
    ...maker,
    value: "gemini",
    label: "Gemini",
    kind: "gemini",
    address: { own: "https://generativelanguage.googleapis.com" },
  },
  {
    value: "openrouter",
    label: "OpenRouter",
    kind: "openai-compatible",
    address: { start: "https://openrouter.ai/api/v1" },
    addressHint: "One key for many makers' models.",
    needsKey: true,
  },
  {
    value: "azure",
    label: "Azure",
    kind: "openai",
    address: { example: "https://RESOURCE.openai.azure.com" },
    addressHint: "The endpoint or the target URI, as the portal shows it.",
    needsKey: true,
    model: { label: "Deployment", example: "Its name in the portal" },
    kinds: ["openai", "openai-compatible", "anthropic"],
  },
  {
    value: "bedrock",
    label: "Bedrock",
    kind: "anthropic",
    address: { start: "https://bedrock-runtime.us-east-1.amazonaws.com/anthropic" },
    addressHint: "Put your own region in it. The key is a Bedrock API key.",
    needsKey: true,
    model: { label: "Model ID", example: "global.anthropic.claude-…" },
  },
  { ...ownServer, value: "ollama", label: "Ollama", address: { start: "http://localhost:11434" } },
  { ...ownServer, value: "llama.cpp", label: "llama.cpp", address: { start: "http://localhost:8080" } },
  {
    ...ownServer,
    value: "litellm",
    label: "LiteLLM",
    address: { start: "http://localhost:4000" },
    kinds: [...ownServer.kinds, "gemini"],
  },
  {
    value: "openai-compatible",
    label: "OpenAI-compatible",
    kind: "openai-compatible",
    address: { example: "http://localhost:8000/v1" },
    addressHint: "As the Deskhand server reaches it: vLLM, LM Studio, DeepSeek and the like.",
    needsKey: false,
  },
];

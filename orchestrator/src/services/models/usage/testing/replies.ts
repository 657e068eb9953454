import type { ModelFormat, Tokens } from "@deskhand/protocol";

export interface Sample {
  format: ModelFormat;
  path: string;
  streamPath?: string;
  whole: object;
  /** The first two say 20 characters, and do not yet count them. */
  events: (object | string)[];
  tokens: Tokens;
}

const SAID = "Twenty characters, é";
export const sse = (events: Sample["events"]) =>
  events.map((event) => `data: ${typeof event === "string" ? event : JSON.stringify(event)}\r\n\r\n`).join("");

const prompt = { input_tokens: 100, cache_read_input_tokens: 900, cache_creation_input_tokens: 50 };
const chat = {
  prompt_tokens: 1000,
  prompt_tokens_details: { cached_tokens: 900 },
  completion_tokens: 70,
  completion_tokens_details: { reasoning_tokens: 30 },
  total_tokens: 1070,
};
const responses = {
  input_tokens: 1050,
  input_tokens_details: { cached_tokens: 900, cache_write_tokens: 50 },
  output_tokens: 70,
  output_tokens_details: { reasoning_tokens: 30 },
  total_tokens: 1120,
};
const soFar = { promptTokenCount: 1000, cachedContentTokenCount: 900 };
const usageMetadata = { ...soFar, candidatesTokenCount: 40, thoughtsTokenCount: 30, totalTokenCount: 1070 };
const parts = (text: string, finishReason?: string) => [
  { content: { role: "model", parts: [{ text }] }, finishReason },
];

/** One reply in each format, with its usage as the types of that provider's own client describe it. */
export const samples: Sample[] = [
  {
    format: "anthropic",
    path: "/v1/messages",
    whole: { type: "message", content: [{ type: "text", text: SAID }], usage: { ...prompt, output_tokens: 70 } },
    events: [
      { type: "message_start", message: { content: [], usage: { ...prompt, output_tokens: 1 } } },
      { type: "content_block_delta", delta: { type: "text_delta", text: SAID } },
      { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { input_tokens: null, output_tokens: 70 } },
      { type: "message_stop" },
    ],
    tokens: { input: 100, cacheRead: 900, cacheWrite: 50, output: 70 },
  },
  {
    format: "openai-chat",
    path: "/v1/chat/completions",
    whole: { choices: [{ message: { content: SAID }, finish_reason: "stop" }], usage: chat },
    events: [
      { choices: [{ delta: { role: "assistant" } }], usage: null },
      { choices: [{ delta: { content: SAID } }], usage: null },
      { choices: [{ delta: {}, finish_reason: "stop" }], usage: null },
      { choices: [], usage: chat },
      "[DONE]",
    ],
    tokens: { input: 100, cacheRead: 900, cacheWrite: 0, output: 70 },
  },
  {
    format: "openai-responses",
    path: "/v1/responses",
    whole: { output: [{ content: [{ text: SAID }] }], usage: responses },
    events: [
      { type: "response.created", response: { usage: null } },
      { type: "response.output_text.delta", delta: SAID },
      { type: "response.completed", response: { usage: responses } },
    ],
    tokens: { input: 100, cacheRead: 900, cacheWrite: 50, output: 70 },
  },
  {
    format: "gemini",
    path: "/v1beta/models/m:generateContent",
    streamPath: "/v1beta/models/m:streamGenerateContent?alt=sse",
    whole: { candidates: parts(SAID, "STOP"), usageMetadata },
    events: [
      { candidates: parts(""), usageMetadata: soFar },
      { candidates: parts(SAID), usageMetadata: soFar },
      { candidates: parts("", "STOP"), usageMetadata },
    ],
    tokens: { input: 100, cacheRead: 900, cacheWrite: 0, output: 70 },
  },
];

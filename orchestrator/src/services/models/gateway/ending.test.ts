import type { ModelFormat } from "@deskhand/protocol";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createEndingReader } from "./ending.ts";
import { causeOf } from "./faults.ts";
import { findPictures } from "./images.ts";

function read(format: ModelFormat, events: readonly unknown[]) {
  const reader = createEndingReader(format);
  for (const event of events) reader.take(event);
  return reader.ending()?.kind;
}

const anthropic = (reason: string) => [
  { type: "message_delta", delta: { stop_reason: reason } },
  { type: "message_stop" },
];
const chat = (reason: string | null, delta = {}) => ({ choices: [{ delta, finish_reason: reason }] });
const gemini = (finishReason?: string, parts: object[] = []) => ({
  candidates: [{ finishReason, content: { parts } }],
});
const incomplete = (reason: string) => ({ type: "response.incomplete", response: { incomplete_details: { reason } } });

test.each<[ModelFormat, string | undefined, unknown[]]>([
  ["anthropic", "stop", anthropic("end_turn")],
  ["anthropic", "calls", anthropic("tool_use")],
  ["anthropic", "length", anthropic("max_tokens")],
  ["anthropic", "length", [{ type: "message", stop_reason: "model_context_window_exceeded" }]],
  ["anthropic", "blocked", anthropic("refusal")],
  ["anthropic", undefined, anthropic("end_turn").slice(0, 1)],
  ["openai-chat", "calls", [chat(null, { tool_calls: [{}] }), chat("stop")]],
  ["openai-chat", "length", [chat(null, { tool_calls: [{}] }), chat("length"), "[DONE]"]],
  ["openai-chat", "blocked", [chat("content_filter")]],
  ["openai-chat", "error", [chat(null), { error: "The runner died" }, "[DONE]"]],
  ["openai-chat", undefined, [{ ...chat(""), error: null }]],
  ["openai-responses", "stop", [{ type: "response.completed", response: { error: null, output: [] } }]],
  ["openai-responses", "calls", [{ item: { type: "custom_tool_call" } }, { type: "response.completed" }]],
  ["openai-responses", "length", [incomplete("max_output_tokens")]],
  ["openai-responses", "blocked", [incomplete("content_filter")]],
  ["openai-responses", "error", [{ type: "error", code: "server_error" }]],
  ["gemini", "calls", [gemini(undefined, [{ functionCall: {} }]), gemini("STOP")]],
  ["gemini", "length", [gemini("MAX_TOKENS")]],
  ["gemini", "malformed", [gemini("MALFORMED_FUNCTION_CALL")]],
  ["gemini", "blocked", [{ promptFeedback: { blockReason: "PROHIBITED_CONTENT" } }]],
])("a reply in %s ends as %s", (format, kind, events) => {
  expect(read(format, events)).toBe(kind);
});

test("no event makes the reader throw", () => {
  const format = fc.constantFrom("anthropic", "gemini", "openai-chat", "openai-responses");
  const key = fc.constantFrom("type", "choices", "candidates", "response", "error", "item", "delta", "toString");
  fc.assert(
    fc.property(format, fc.array(fc.anything({ key })), (name, events) => {
      expect(() => read(name, events)).not.toThrow();
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.each([
  [429, "Rate limit reached: too many tokens in the context window", "passing"],
  [429, "Quota exceeded for metric: requests, limit: 20", "passing"],
  [429, "Quota exceeded for metric: free_tier_requests, limit: 0, model: pro", "account"],
  [400, "Your credit balance is too low to access the API", "account"],
  [529, "Overloaded", "passing"],
  [400, "API_KEY_INVALID", "key"],
  [400, "This model's maximum context length is 8192 tokens", "window"],
  [400, "The input token count (9) exceeds the maximum number of tokens allowed (8)", "window"],
  [500, "Context size has been exceeded.", "window"],
  [400, "small:latest does not support tools", "tools"],
  [404, "No endpoints found that support tool use", "tools"],
  [400, "Invalid model name passed in model=gpt", "model"],
  [400, "unknown variant `image_url`, expected `text`", "image"],
  [422, "Unprocessable", "request"],
])("%i with %j is put down to: %s", (status, body, cause) => {
  expect(causeOf({ kind: "status", status, body, quote: "", retryAfter: undefined })).toBe(cause);
});

const inline = { inlineData: { mimeType: "image/png", data: "PIXELS" } };

test.each<[ModelFormat, object]>([
  [
    "anthropic",
    { messages: [{ content: [{ type: "tool_result", content: [{ type: "image", source: { data: "PIXELS" } }] }] }] },
  ],
  [
    "openai-responses",
    { input: [{ type: "function_call_output", output: [{ type: "input_image", image_url: "PIXELS" }] }] },
  ],
  ["gemini", { contents: [{ parts: [inline] }] }],
  ["gemini", { contents: [{ parts: [{ functionResponse: { response: {}, parts: [inline] } }] }] }],
])("in %s an image is found wherever it is, and gives way to a note", (format, request) => {
  for (const picture of findPictures(format, request)) picture.replace();
  expect(JSON.stringify(request).match(/PIXELS|left out/g)).toEqual(["left out"]);
});

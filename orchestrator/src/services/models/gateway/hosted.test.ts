import { ModelFormat } from "@deskhand/protocol";
import fc from "fast-check";
import { expect, test } from "vitest";
import { findHosted } from "./hosted.ts";

type Case = [ModelFormat, Record<string, unknown>];

const url = "https://files.example/a";
const tool = (format: ModelFormat, type: string, more = {}): Case => [format, { tools: [{ type, ...more }] }];
const part = (format: ModelFormat, block: object): Case => [format, { messages: [{ content: [block] }] }];

const refused: Case[] = [
  ...["web_search_20250305", "web_fetch_20250910", "code_execution_20250825", "mcp_toolset", "new_20300101"].map(
    (type) => tool("anthropic", type),
  ),
  ["anthropic", { mcp_servers: [{ type: "url", url }] }],
  ["anthropic", { container: "container_1" }],
  part("anthropic", { type: "tool_result", content: [{ type: "image", source: { type: "url", url } }] }),
  part("anthropic", { type: "tool_addition", tool: { definition: { type: "web_fetch_20250910" } } }),
  ...["web_search", "mcp", "code_interpreter", "file_search", "image_generation"].map((type) =>
    tool("openai-responses", type),
  ),
  tool("openai-responses", "shell", { environment: { type: "container_auto" } }),
  tool("openai-responses", "namespace", { tools: [{ type: "mcp" }] }),
  ["openai-responses", { prompt: { id: "stored" } }],
  ["openai-responses", { input: [{ type: "additional_tools", tools: [{ type: "web_search" }] }] }],
  ["openai-responses", { input: [{ content: [{ type: "input_file", file_url: url }] }] }],
  ["openai-responses", { input: [{ type: "function_call_output", output: [{ image_url: url }] }] }],
  ["openai-chat", { web_search_options: {} }],
  ["openai-chat", { extra_body: { enable_search: true } }],
  ["openai-chat", { tools: [{ urlContext: {} }] }],
  tool("openai-chat", "function", { googleSearch: {} }),
  ["anthropic", { tools: [{ code_execution: {} }] }],
  ["openai-chat", { plugins: [{ id: "web" }] }],
  ["openai-chat", { Tools: [{ type: "function", TYPE: "browser_search" }] }],
  part("openai-chat", { type: "image_url", image_url: { url } }),
  part("openai-chat", { type: "file", file: { file_data: url } }),
  ...["googleSearch", "url_context", "codeExecution", "mcpServers"].map(
    (name): Case => ["gemini", { tools: [{ functionDeclarations: [], [name]: {} }] }],
  ),
  ["gemini", { generateContentRequest: { tools: { urlContext: {} } } }],
  ["gemini", { cached_content: "cachedContents/1" }],
  ["gemini", { contents: [{ parts: [{ file_data: { file_uri: url } }] }] }],
];

test.each(refused)("%s may not have %j", (format, body) => {
  expect(findHosted(format, body)).toBeTypeOf("string");
});

/** A function's own schema, arguments and results may hold anything. */
function ownWork(own: unknown): Case[] {
  const image = "data:image/png;base64,AAAA";
  return [
    ["anthropic", { mcp_servers: [], tools: [{ name: "web_search", input_schema: own }, { type: "bash_20250124" }] }],
    part("anthropic", { type: "tool_use", input: own }),
    part("anthropic", { type: "image", source: { type: "base64", data: "AAAA" } }),
    tool("openai-chat", "function", { function: { name: "web_search", parameters: own } }),
    ["openai-chat", { enable_search: false, response_format: { json_schema: own } }],
    part("openai-chat", { type: "image_url", image_url: { url: image }, text: url }),
    tool("openai-responses", "namespace", { tools: [{ type: "function", parameters: own }, { type: "custom" }] }),
    tool("openai-responses", "shell", { environment: { type: "local" } }),
    ["openai-responses", { prompt_cache_key: "k", input: [{ content: [{ image_url: image, file_data: "AAAA" }] }] }],
    ["gemini", { tools: [{ functionDeclarations: [{ name: "google_web_search", parametersJsonSchema: own }] }] }],
    ["gemini", { contents: [{ parts: [{ functionCall: { args: own } }, { functionResponse: { response: own } }] }] }],
  ];
}

const keys = [...new Set(JSON.stringify(refused).match(/(?<=")\w+(?=":)/g)), "__proto__", "toString"];
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(null, 1, true, "", url, "mcp", "function", "tool_use"),
    fc.dictionary(fc.constantFrom(...keys), tie("json"), { maxKeys: 5 }),
    fc.array(tie("json"), { maxLength: 3 }),
  ),
}));
const object = fc.dictionary(fc.constantFrom(...keys), json);

test("the agent's own tools pass, whatever they are called and whatever they carry", () => {
  const passes = fc.property(fc.oneof(json, fc.constantFrom(...refused.map(([, body]) => body))), (own) => {
    expect(ownWork(own).filter(([format, body]) => findHosted(format, body))).toEqual([]);
  });
  fc.assert(passes, { seed: 7, numRuns: 300 });
});

test("nothing else in a request hides a hosted tool, or makes the check throw", () => {
  const formats = fc.constantFrom(...ModelFormat.options);
  const found = fc.property(formats, object, fc.constantFrom(...refused), (any, noise, [format, body]) => {
    expect(findHosted(any, noise)?.length ?? 0).toBeLessThan(400);
    expect(findHosted(format, { ...noise, ...body })).toBeTypeOf("string");
  });
  fc.assert(found, { seed: 7, numRuns: 1000 });
});

test("depth does not exhaust the stack", () => {
  const deep = JSON.parse(`${'{"a":['.repeat(50_000)}{"image_url":"${url}"}${"]}".repeat(50_000)}`);
  expect(findHosted("openai-chat", deep)).toContain("address");
});

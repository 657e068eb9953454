import { text } from "node:stream/consumers";
import { frameMessage } from "@deskhand/protocol";
import { expect, test } from "vitest";
import { askScriptedModel } from "./model.ts";

function ask(script: string, stream: boolean, signal = new AbortController().signal) {
  const body = {
    model: "scripted",
    stream,
    messages: [{ role: "user", content: [{ type: "text", text: frameMessage({ id: "m1", text: script }) }] }],
    tools: [{ type: "function", function: { name: "bash", parameters: { properties: { command: {} } } } }],
  };
  return askScriptedModel("/v1/chat/completions", Buffer.from(JSON.stringify(body)), signal);
}

test("a streamed reply and a whole one say the same, with usage", async () => {
  const script = "@slow 0.3 Un 😀 deux\n@say trois\n$ ls";
  const whole = JSON.parse(await text(ask(script, false).body));
  const events = (await text(ask(script, true).body)).trim().split("\n\n");
  expect(events.pop()).toBe("data: [DONE]");
  const chunks = events.map((event) => JSON.parse(event.slice("data: ".length)));
  const deltas = chunks.flatMap((chunk) => chunk.choices).map((choice) => choice.delta);

  const { message, finish_reason } = whole.choices[0];
  expect([message.content, finish_reason]).toEqual(["Un 😀 deux\n\ntrois", "tool_calls"]);
  expect(message.tool_calls[0].function).toEqual({ name: "bash", arguments: '{"command":"ls"}' });
  expect(deltas.map((delta) => delta.content ?? "").join("")).toBe(message.content);
  expect(deltas.filter((delta) => delta.content).length).toBeGreaterThan(4);
  expect(deltas.flatMap((delta) => delta.tool_calls ?? [])).toEqual([{ index: 0, ...message.tool_calls[0] }]);
  expect(chunks.at(-1).usage).toEqual(whole.usage);
  expect(whole.usage.total_tokens).toBeGreaterThan(0);
});

test("it fails, cuts and hangs when told to", async () => {
  expect(ask("@fail 503", true).status).toBe(503);
  await expect(text(ask("@cut", true).body)).rejects.toThrow(/cut/);

  const gone = new AbortController();
  const chunks = ask("@hang", true, gone.signal).body[Symbol.asyncIterator]();
  await chunks.next();
  const silence = chunks.next();
  gone.abort();
  await expect(silence).rejects.toThrow(/abort/);
});

test.each([
  ["/v1/chat/completions", "{", 400, /not JSON/],
  ["/v1/chat/completions", "{}", 400, /messages/],
  ["/v1/images", "{}", 404, /only/],
])("%s with %s is refused", async (path, body, status, message) => {
  const answer = askScriptedModel(path, Buffer.from(body), new AbortController().signal);
  expect([answer.status, await text(answer.body)]).toEqual([status, expect.stringMatching(message)]);
});

const prompt = frameMessage({ id: "m1", text: "@say Hello\n$ one\n$ two" });
const schema = { properties: { command: {} } };

test.each([
  {
    path: "/v1/messages",
    request: (results: string[]) => ({
      tools: [{ name: "Bash", input_schema: schema }],
      messages: [
        { role: "user", content: prompt },
        ...results.map((id) => ({ role: "user", content: [{ type: "tool_result", tool_use_id: id, content: "ok" }] })),
      ],
    }),
  },
  {
    path: "/v1/responses",
    request: (results: string[]) => ({
      tools: [{ type: "function", name: "bash", parameters: schema }],
      input: [
        { role: "user", content: [{ type: "input_text", text: prompt }] },
        ...results.map((call_id) => ({ type: "function_call_output", call_id, output: "ok" })),
      ],
    }),
  },
])("$path runs the same script, streamed or not", async ({ path, request }) => {
  const reply = (results: string[], stream: boolean) => {
    const body = Buffer.from(JSON.stringify({ model: "scripted", stream, ...request(results) }));
    return text(askScriptedModel(path, body, new AbortController().signal).body);
  };
  for (const stream of [true, false]) {
    const first = await reply([], stream);
    expect(first).toMatch(/Hello[\s\S]*one[\s\S]*output_tokens/);
    const second = await reply([/step_\w+/.exec(first)?.[0] ?? ""], stream);
    expect([second.includes("two"), second.includes("Hello")]).toEqual([true, false]);
  }
});

test.each(["id", "signature"])(
  "Gemini runs the same script, for a client that keeps only a call's %s",
  async (kept) => {
    const contents: object[] = [{ role: "user", parts: [{ text: prompt }] }];
    const tools = [{ functionDeclarations: [{ name: "run_shell_command", parametersJsonSchema: schema }] }];
    const reply = (method: string) => {
      const body = Buffer.from(JSON.stringify({ contents, tools }));
      return text(askScriptedModel(`/v1beta/models/m:${method}`, body, new AbortController().signal).body);
    };
    const [said, { functionCall, thoughtSignature }] = JSON.parse(await reply("generateContent")).candidates[0].content
      .parts;
    expect([said.text, functionCall.args]).toEqual(["Hello", { command: "one" }]);
    const id = kept === "id" ? functionCall.id : undefined;
    contents.push(
      { role: "model", parts: [said, { functionCall, thoughtSignature: id ? undefined : thoughtSignature }] },
      { role: "user", parts: [{ functionResponse: { id, response: { output: "ok" } } }] },
    );
    expect(await reply("streamGenerateContent?alt=sse")).toMatch(/^data: .*"command":"two".*"STOP".*promptTokenCount/);
    expect(JSON.parse(await reply("countTokens")).totalTokens).toBeGreaterThan(0);
  },
);

test("where Codex offers only a tool that runs programs, a command becomes one, and a title runs nothing", async () => {
  const tools = [{ type: "namespace", name: "functions", tools: [{ type: "custom", name: "exec" }] }];
  const input = [
    { type: "additional_tools", role: "developer", tools },
    { role: "user", content: frameMessage({ id: "m1", text: '$ echo "hi"' }) },
  ];
  const answer = async (request: object) => {
    const body = Buffer.from(JSON.stringify({ model: "scripted", input, ...request }));
    return JSON.parse(await text(askScriptedModel("/v1/responses", body, new AbortController().signal).body)).output[0];
  };

  const call = await answer({});
  expect(call).toMatchObject({ type: "custom_tool_call", namespace: "functions", name: "exec" });
  expect(call.input).toContain(`tools.exec_command({ cmd: ${JSON.stringify('echo "hi"')}`);
  const result = { type: "custom_tool_call_output", call_id: call.call_id, output: "Process exited with code 3\n" };
  expect((await answer({ input: [...input, call, result] })).content[0].text).toContain("exit code 3");
  expect(await answer({ text: { format: { type: "json_schema" } } })).toMatchObject({ type: "message" });
});

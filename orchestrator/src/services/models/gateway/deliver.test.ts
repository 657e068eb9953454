import { EventEmitter, once } from "node:events";
import type { ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { expect, test } from "vitest";
import { sendJson } from "../../web/testing/loopback.ts";
import { MAX_REFUSALS } from "./outages.ts";
import { CHAT, createGatewayRig, KEY, turn } from "./testing/rig.ts";

const { providers, taskWith } = await createGatewayRig();

const sse = (...events: unknown[]) =>
  events.map((event) => `data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`).join("");
const GOOD = sse({ choices: [{ delta: { content: "Hello" }, finish_reason: "stop" }] }, "[DONE]");
const refuse = (response: ServerResponse, status: number, message: string) =>
  sendJson(response, status, { error: { message } });

test("requests that meet a passing fault together are held, and the agent sees only their replies", async () => {
  const { ask, provider, notices, seen } = await taskWith((_, response) =>
    provider.seen.length <= 12 ? response.writeHead(429, { "retry-after": "1" }).end("{}") : response.end(GOOD),
  );
  const replies = await Promise.all(Array.from({ length: 6 }, async () => (await ask()).text()));
  expect(replies).toEqual(Array(6).fill(GOOD));
  expect(seen).toContainEqual(expect.objectContaining({ state: "failing", text: expect.stringContaining("429") }));
  expect(seen.at(-1)).toEqual({ state: "stop", side: false });
  expect(notices).toEqual([expect.stringMatching(/^info: .*was failing for \d+ seconds?, and now answers/)]);
});

test("while a turn's start is being saved the provider is asked, and the agent hears nothing of its answer", async () => {
  const saving = new EventEmitter();
  const mayAnswer = async () => void (await Promise.all([once(saving, "done"), saving.emit("awaited")]));
  const { ask, provider, seen } = await taskWith((_, response) => response.end(GOOD), undefined, { mayAnswer });
  const asking = ask();
  await Promise.race([once(saving, "awaited"), asking]);
  expect([provider.seen.length, seen.map(({ state }) => state)]).toEqual([1, ["asked"]]);
  saving.emit("done");
  expect(await (await asking).text()).toBe(GOOD);
});

test("once the patience has run out the agent is stopped, whatever its side requests meet", async () => {
  const { ask, provider, notices, seen } = await taskWith(
    async (request, response) => sendJson(response, (await json(request)).tools.length > 0 ? 500 : 200, {}),
    "openai-compatible",
    { patienceSeconds: 1 },
  );
  expect((await ask()).status).toBe(400);
  expect(seen.at(-1)).toMatchObject({ state: "given_up", text: expect.stringContaining("500") });
  expect(notices).toEqual([expect.stringMatching(/^warning: .*500.*keeps trying, for up to 1 second/)]);

  expect((await ask({ ...turn("Hi", "m1", false), tools: [] })).status).toBe(200);
  const before = provider.seen.length;
  expect((await ask()).status).toBe(400);
  expect(provider.seen).toHaveLength(before);
  expect(seen.findLast(({ side }) => !side)?.state).toBe("given_up");
});

test("a provider that asks for more time than is left is not asked again before then", async () => {
  const { ask, provider, seen } = await taskWith((_, response) =>
    response.writeHead(429, { "retry-after": "7200" }).end(),
  );
  const asked = Date.now();
  expect([(await ask()).status, provider.seen.length, seen.at(-1)?.state]).toEqual([400, 1, "given_up"]);
  expect(seen.at(-1).notBefore).toBeGreaterThanOrEqual(asked + 7_200_000);
});

test("a count of tokens that fails is answered at once, and neither the thread nor the next count hears of it", async () => {
  const statuses = [500, 429, ...Array(MAX_REFUSALS).fill(404), 200];
  const { ask, provider, notices, seen } = await taskWith(
    (_, response) => sendJson(response, statuses[provider.seen.length - 1], {}),
    "anthropic",
  );
  const answers = [];
  for (const _ of statuses) answers.push((await ask(turn("Hi"), "/v1/messages/count_tokens")).status);
  expect([answers, notices, seen]).toEqual([[400, 400, ...statuses.slice(2)], [], []]);
});

test("an account with no credit fails at once, in a way that no agent retries", async () => {
  const { ask, provider, seen } = await taskWith((_, response) =>
    sendJson(response, 429, { error: { message: "You exceeded your current quota", code: "insufficient_quota" } }),
  );
  expect([(await ask()).status, provider.seen.length]).toEqual([400, 1]);
  expect(seen.at(-1)).toMatchObject({ state: "refused", text: expect.stringMatching(/exceeded.*account's credit/) });
});

test("a prompt past the window goes back in the provider's words, unseen in the thread, but not for ever", async () => {
  const { ask, provider, notices, seen } = await taskWith((_, response) => refuse(response, 400, "prompt is too long"));
  expect(await (await ask()).json()).toEqual({ error: { message: "prompt is too long" } });
  for (let again = 0; again < 2 * MAX_REFUSALS; again++) expect((await ask()).status).toBe(400);
  expect([notices, provider.seen.length]).toEqual([[], MAX_REFUSALS]);
  expect(seen.at(-1)).toMatchObject({ state: "refused", text: expect.stringContaining("does not fit") });
});

test.each(["destroy", "end"] as const)(
  "a stream that stops early, by %s, is a failure for the agent too",
  async (how) => {
    const half = sse({ content: '\ndata: [DONE] "finish_reason":"stop"', finish_reason: null });
    const { ask, notices, seen } = await taskWith(
      (_, response) => response.write(half, () => response[how]()),
      "openai-compatible",
      { patienceSeconds: 1 },
    );
    const states = async () => {
      await ask()
        .then((answer) => answer.text())
        .catch(() => {});
      return seen.at(-1)?.state;
    };
    await expect((await ask()).text()).rejects.toThrow();
    expect(notices).toEqual([expect.stringContaining("stream was cut")]);
    await expect.poll(states, { timeout: 30_000 }).toBe("given_up");
    expect((await ask()).status).toBe(400);
  },
);

const error = { message: `Überlastet, ${KEY}` };

test.each([
  ["anthropic", "/v1/messages", [{ type: "error", error }]],
  ["openai", "/v1/responses", [{ type: "response.failed", response: { error } }]],
  ["openai-compatible", CHAT, [{ error }, "[DONE]"]],
  ["openai-compatible", CHAT, [{ error: { ...error, code: 502 }, choices: [{ finish_reason: "error" }] }]],
  ["gemini", "/v1beta/models/m:streamGenerateContent?alt=sse", [{ error: { ...error, code: 503 } }]],
] as const)("when %s fails inside its stream, the thread has its words", async (kind, path, events) => {
  const { ask, notices, seen } = await taskWith((_, response) => response.end(sse({}, ...events)), kind);
  await expect((await ask({ stream: true }, path)).text()).rejects.toThrow();
  expect(notices).toEqual([expect.stringMatching(/middle of its reply\. It said: “Überlastet, \[key\]”/)]);
  expect(seen.at(-1)?.state).toBe("failing");
});

test("a refusal inside a stream reaches the agent whole, so that it can compact", async () => {
  const stream = sse({ type: "response.failed", response: { error: { code: "context_length_exceeded" } } });
  const { ask, notices, seen } = await taskWith((_, response) => response.end(stream), "openai");
  expect(await (await ask(turn("Hi"), "/v1/responses")).text()).toBe(stream);
  expect([notices, seen.at(-1)?.state]).toEqual([[], "refused"]);
});

test("a provider that is down is named, and so is one that is removed while the request is held", async () => {
  const { ask, provider, name, notices, seen } = await taskWith(() => {});
  await provider.close();
  const answer = ask();
  await expect.poll(() => notices, { timeout: 30_000 }).toEqual([expect.stringContaining("nothing is listening")]);
  await providers.remove(name);
  expect(await (await answer).text()).toContain("Settings → Models");
  expect(seen.at(-1)).toMatchObject({ state: "refused", text: expect.stringContaining("Settings → Models") });
});

const withImages = (...images: string[]) => ({
  ...turn("Hi"),
  messages: images.map((url) => ({
    role: "user",
    content: [{ type: "image_url", image_url: { url: `data:${url}` } }],
  })),
});

test.each([
  [500, "image input is not supported"],
  [404, "No endpoints found that support image input"],
  [400, "messages[1].content must be a string"],
])("an image that is refused with %i becomes a note, in that request and every later one", async (status, message) => {
  const bodies: string[] = [];
  const { ask, notices, seen } = await taskWith(async (request, response) => {
    bodies.push(JSON.stringify(await json(request)));
    return bodies.at(-1)?.includes("data:bad") ? refuse(response, status, message) : response.end(GOOD);
  });
  expect(await (await ask(withImages("bad"))).text()).toBe(GOOD);
  expect(await (await ask(withImages("bad", "good"))).text()).toBe(GOOD);
  expect(bodies.map((body) => body.match(/data:\w+|left out/g))).toEqual([
    ["data:bad"],
    ["left out"],
    ["left out", "data:good"],
  ]);
  expect(notices).toEqual([expect.stringMatching(/^info: An image could not be shown/)]);
  expect(seen.map(({ state }) => state)).not.toContain("refused");
});

test("images are not blamed for a refusal that comes without them too", async () => {
  const bodies: string[] = [];
  const { ask } = await taskWith(async (request, response) => {
    bodies.push(JSON.stringify(await json(request)));
    return bodies.length <= 2 ? refuse(response, 400, "Bad temperature") : response.end(GOOD);
  });
  expect((await ask(withImages("good"))).status).toBe(400);
  await (await ask(withImages("good"))).text();
  expect(bodies.at(-1)).toContain("data:good");
});

test("a request is held to the model's limits: no image for one that takes none, and no longer a reply", async () => {
  let received: unknown;
  const { ask } = await taskWith(
    async (request, response) => {
      received = await json(request);
      response.end(GOOD);
    },
    "openai-compatible",
    { limits: { images: false, output: 1000 } },
  );
  await (await ask({ ...withImages("good"), max_tokens: 32_000 })).text();
  expect(received).toMatchObject({ max_tokens: 1000, messages: [{ content: expect.stringContaining("left out") }] });
});

test("a call that was cut off is mended in the conversation, and a whole one is left as it is", async () => {
  let received: unknown;
  const { ask } = await taskWith(async (request, response) => {
    received = await json(request);
    response.end(GOOD);
  });
  const calls = (...all: string[]) => [{ tool_calls: all.map((text) => ({ function: { arguments: text } })) }];
  await (await ask({ ...turn("Hi"), messages: calls('{"path": "/tm', '{"path": "/tmp"}') })).text();
  expect(received).toMatchObject({ messages: calls("{}", '{"path": "/tmp"}') });
});

test("a reply that has used all its tokens was cut, though the service calls it complete", async () => {
  const usage = { input_tokens: 5, output_tokens: 16 };
  const { ask, seen } = await taskWith(
    (_, response) => response.end(sse({ type: "response.completed", response: { status: "completed", usage } })),
    "openai",
    { limits: { output: 16 } },
  );
  await (await ask(turn("Hi"), "/v1/responses")).text();
  expect(seen.at(-1)?.state).toBe("length");
});

test("a service that drops what does not fit is not left to do so in silence", async () => {
  const counts = [900, 1000];
  const { ask, provider, seen } = await taskWith(
    (_, response) => {
      const usage = { prompt_tokens: counts.shift(), completion_tokens: 1 };
      response.write(sse({ choices: [{ delta: {}, finish_reason: "stop" }] }), () =>
        response.end(sse({ usage }, "[DONE]")),
      );
    },
    "openai-compatible",
    { limits: { context: 32_768 }, truncatesAt: 1000 },
  );
  async function fares(words: number) {
    const answer = await ask(turn("word ".repeat(words)));
    return [answer.status, (await answer.text()).includes("context_length_exceeded"), seen.at(-1)?.state];
  }
  const [answered, refused, cutDown] = [
    [200, false, "stop"],
    [400, true, "refused"],
    [200, false, "refused"],
  ];
  expect([await fares(1000), provider.seen]).toEqual([refused, []]);
  // The service counts this as 900 tokens, so 150 words more will not fit, though they would by their length alone.
  expect([await fares(400), await fares(550)]).toEqual([answered, refused]);
  expect([await fares(450), await fares(450)]).toEqual([cutDown, refused]);
  expect(seen.at(-1)?.text).toMatch(/window is 1000 tokens.*OLLAMA_CONTEXT_LENGTH/);
});

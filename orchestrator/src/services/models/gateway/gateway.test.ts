import { once } from "node:events";
import { json } from "node:stream/consumers";
import { expect, test } from "vitest";
import { sendJson } from "../../web/testing/loopback.ts";
import { serve } from "../../web/testing/world.ts";
import { MAX_REQUEST_BYTES } from "./request.ts";
import { CHAT, createGatewayRig, KEY, turn } from "./testing/rig.ts";

const { taskOn, taskWith } = await createGatewayRig();

test.each([
  ["openai-compatible", CHAT, { authorization: `Bearer ${KEY}` }, "\ndata: [DONE]\n\n"],
  ["openai", "/v1/responses", { authorization: `Bearer ${KEY}` }, 'data: {"type":"response.completed"}\n\n'],
  ["anthropic", "/v1/messages", { "x-api-key": KEY }, 'data: {"type":"message_stop"}\n\n'],
  ["anthropic", "/v1/messages/count_tokens", { "x-api-key": KEY }, '{"input_tokens":3}'],
] as const)("%s gets %s with its key, the task's model and no stray header", async (kind, path, auth, reply) => {
  let received: unknown;
  const { ask, provider, notices } = await taskWith(async (request, response) => {
    received = await json(request);
    response.writeHead(200, { "set-cookie": "a=b", "x-echo": KEY }).end(reply);
  }, kind);
  const headers = { authorization: "Bearer dummy", "x-api-key": "dummy", cookie: "dummy", "anthropic-beta": "tools" };
  const answer = await ask({ ...turn("Hi"), Model: "dearer", models: ["dearer"] }, `${path}?key=dummy`, { headers });
  expect(await answer.text()).toBe(reply);
  expect([answer.headers.get("set-cookie"), answer.headers.get("x-echo"), notices]).toEqual([null, null, []]);
  const counting = path === CHAT && { stream_options: { include_usage: true } };
  expect(received).toEqual({ ...turn("Hi"), model: "chosen", ...counting });
  expect(provider.seen).toMatchObject([
    { url: path.replace("v1", "api"), headers: { ...auth, "anthropic-beta": "tools" } },
  ]);
  expect(provider.seen[0]?.rawHeaders.join()).not.toContain("dummy");
});

test("nothing but well-formed inference reaches the provider", async () => {
  const { ask, provider } = await taskWith((_, response) => response.end());
  for (const path of ["/v1/files", "/v1/responses/abc", `${CHAT}/..%2f..%2ffiles`, "/v1/messages/batches"]) {
    expect((await ask({}, path)).status).toBe(404);
  }
  expect((await ask({}, CHAT, { method: "DELETE" })).status).toBe(404);
  expect((await ask([1])).status).toBe(400);
  expect((await ask({ text: "x".repeat(MAX_REQUEST_BYTES) })).status).toBe(413);
  expect(provider.seen).toEqual([]);
});

test("a reply is passed on as it comes, and the provider is let go when the sandbox goes", async () => {
  const closed: Promise<unknown>[] = [];
  const { ask, notices } = await taskWith((_, response) => {
    closed.push(once(response, "close"));
    response.write("data: first\n\n");
  });
  const reader = (await ask()).body?.getReader();
  expect(Buffer.from((await reader?.read())?.value ?? []).toString()).toBe("data: first\n\n");
  await reader?.cancel();
  await closed[0];
  expect(notices).toEqual([]);
});

test("a sandbox that does not read holds the provider back", async () => {
  const megabyte = Buffer.alloc(1024 * 1024, "x");
  let sent = 0;
  const { ask } = await taskWith(async (_, response) => {
    for (; sent < 200; sent++) if (!response.write(megabyte)) await once(response, "drain");
  });
  const answer = await ask();
  let before = -1;
  const stalled = () => {
    const still = sent > 0 && sent === before;
    before = sent;
    return still;
  };
  await expect.poll(stalled, { interval: 300 }).toBe(true);
  expect(sent).toBeLessThan(100);
  await answer.body?.cancel();
});

test("a key that the provider echoes is masked, in a reply and in an error", async () => {
  const good = await taskWith((_, response) => sendJson(response, 200, { text: `Your key is ${KEY}.` }));
  expect(await (await good.ask(turn("Hi", "m1", false))).json()).toEqual({ text: "Your key is [key]." });

  const message = `Bad key ${KEY.replace("/", "\\/")} (sk-mar****cdef)`;
  const bad = await taskWith((_, response) => response.writeHead(401).end(`{"error":{"message":"${message}"}}`));
  const answer = await bad.ask();
  expect([answer.status, await answer.json()]).toEqual([401, { error: { message: "Bad key [key] ([key])" } }]);
  expect(bad.seen.at(-1)).toMatchObject({
    state: "refused",
    text: expect.stringMatching(/401 Unauthorized.*Bad key \[key\] \(.*Replace the key/),
  });
});

test("extra headers are sent, and masked when echoed, but a reply keeps an address that a header also holds", async () => {
  const headers = { "x-secret": "token-0123456789", "http-referer": "https://shop.example/app" };
  const echo = { message: Object.values(headers).join(" ") };
  const statuses = [200, 403];
  const { ask, provider } = await taskWith(
    (_, response) => sendJson(response, statuses.shift(), echo),
    "openai-compatible",
    { headers },
  );
  expect(await (await ask(turn("Hi", "m1", false))).json()).toEqual({ message: "[key] https://shop.example/app" });
  expect(await (await ask()).json()).toEqual({ message: "[key] [key]" });
  expect(provider.seen[0]?.headers).toMatchObject(headers);
});

test("an error inside a stream does not repeat an extra header to the sandbox", async () => {
  const event = (pass: string) => `data: {"error":{"type":"authentication_error","message":"Not ${pass}"}}\n\n`;
  const headers = { "x-pass": "correct-horse-battery" };
  const { ask } = await taskWith((_, response) => response.end(event(headers["x-pass"])), "openai", { headers });
  expect(await (await ask(turn("Hi"), "/v1/responses")).text()).toBe(event("[key]"));
});

test("the person's headers win over the agent's, which win over the kind's, and lists of betas are joined", async () => {
  const { ask, provider } = await taskWith((_, response) => sendJson(response, 200, {}), "anthropic", {
    headers: { "user-agent": "ours", "anthropic-beta": "long, both" },
  });
  const headers = { "user-agent": "theirs", "anthropic-beta": "both,tools", "anthropic-version": "2030-01-01" };
  await (await ask(turn("Hi", "m1", false), "/v1/messages", { headers })).text();
  expect(provider.seen[0]?.headers).toMatchObject({
    ...headers,
    "user-agent": "ours",
    "anthropic-beta": "long,both,tools",
  });
});

test("a redirect is neither followed nor passed on", async () => {
  const elsewhere = await serve((_, response) => response.end());
  const { ask, seen } = await taskWith((_, response) => response.writeHead(307, { location: elsewhere.url }).end());
  const answer = await ask();
  expect([answer.status, answer.headers.get("location"), elsewhere.seen]).toEqual([400, null, []]);
  expect(seen.at(-1)).toMatchObject({ state: "refused", text: expect.stringContaining("307") });
});

test("the scripted model stands behind the same path", async () => {
  const { ask, seen } = await taskOn("scripted");
  expect(await (await ask(turn("@say Hello"))).text()).toMatch(/Hello[\s\S]*\[DONE\]/);
  expect((await ask(turn("@fail 403"))).status).toBe(403);
  await (await ask(turn("@length"))).text();
  await expect((await ask(turn("@cut"))).text()).rejects.toThrow();
  expect(seen.filter(({ state }) => state !== "asked")).toMatchObject([
    { state: "stop" },
    { state: "refused", text: expect.stringContaining("scripted model answered 403") },
    { state: "length" },
    { state: "failing", text: expect.stringContaining("cut") },
  ]);
});

test("Codex's tools count as work where they are an item of the conversation, and its header is passed on", async () => {
  const { ask, provider, seen } = await taskWith((_, response) => sendJson(response, 200, {}), "openai");
  const added = (tool: object) => ({ input: [{ type: "additional_tools", role: "developer", tools: [tool] }] });
  const headers = { "x-openai-internal-codex-responses-lite": "true" };
  await (await ask(added({ type: "custom", name: "exec" }), "/v1/responses", { headers })).text();
  expect([provider.seen[0]?.headers, seen.at(-1)]).toMatchObject([headers, { state: "stop", side: false }]);

  const title = { ...added({ type: "custom", name: "exec" }), text: { format: { type: "json_schema" } } };
  await (await ask(title, "/v1/responses")).text();
  expect(seen.at(-1)).toMatchObject({ state: "stop", side: true });

  expect((await ask(added({ type: "web_search" }), "/v1/responses")).status).toBe(400);
  expect(seen.at(-1)).toMatchObject({ state: "refused", text: expect.stringContaining("web_search") });
});

test("Gemini gets its three routes, with its key and the task's model", async () => {
  const bodies: unknown[] = [];
  const reply = 'data: {"candidates":[{"finishReason":"STOP"}]}\r\n\r\n';
  const { ask, provider, notices } = await taskWith(async (request, response) => {
    bodies.push(await json(request));
    response.end(reply);
  }, "gemini");
  const headers = { "x-goog-api-key": "dummy" };
  const dearer = { model: "models/dearer", contents: [] };
  for (const method of ["generateContent?key=dummy", "streamGenerateContent?alt=sse&key=dummy"]) {
    expect(await (await ask(dearer, `/v1beta/models/dearer:${method}`, { headers })).text()).toBe(reply);
  }
  await ask({ generateContentRequest: dearer }, "/v1/models/dearer:countTokens", { headers });
  for (const path of ["models/x:embedContent", "models/x:batchGenerateContent", "files", "cachedContents"]) {
    expect((await ask({}, `/v1beta/${path}`)).status).toBe(404);
  }
  expect((await ask({}, "/v1beta/models/x:streamGenerateContent")).status).toBe(400);

  expect(provider.seen.map(({ url, headers }) => [url, headers["x-goog-api-key"]])).toEqual([
    ["/api/models/chosen:generateContent", KEY],
    ["/api/models/chosen:streamGenerateContent?alt=sse", KEY],
    ["/api/models/chosen:countTokens", KEY],
  ]);
  const wrapped = { generateContentRequest: { model: "models/chosen", contents: [] } };
  expect([bodies, notices]).toEqual([[{ contents: [] }, { contents: [] }, wrapped], []]);
});

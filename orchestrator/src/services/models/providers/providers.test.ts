import type { ServerResponse } from "node:http";
import { type NewProvider, UNKNOWN_LIMITS } from "@deskhand/protocol";
import { beforeEach, expect, test } from "vitest";
import { sendJson } from "../../web/testing/loopback.ts";
import { createWorld, noProxy, serve } from "../../web/testing/world.ts";
import { readAddress } from "./asking/address.ts";
import { createProviders } from "./providers.ts";
import { providers as table } from "./tables.ts";
import { listing, refusal, reply } from "./testing/service.ts";
import { standIn } from "./testing/stand-in.ts";

const world = await createWorld();
const providers = createProviders({ ...world, settings: { proxy: noProxy } });
const KEY = "sk-right-0123456789";

beforeEach(async () => void (await world.db.delete(table)));

const keyed = (...models: string[]) => standIn({ key: KEY, listing: listing(...models) });

const compatible = (baseUrl: string, more: Partial<NewProvider> = {}) =>
  providers.connect({ kind: "openai-compatible", baseUrl, ...more });

test("with nothing connected, tasks use the scripted model", async () => {
  expect(await providers.list()).toMatchObject([{ name: "scripted" }]);
  expect(await providers.resolve({ provider: null, model: "gpt" })).toMatchObject({
    model: "scripted",
    scripted: true,
  });
  await expect(providers.resolve({ provider: "acme", model: null })).rejects.toThrow(/"acme".*Settings → Models/);
  await expect(providers.remove("scripted")).rejects.toThrow(/built in/);
});

test.each([
  ["anthropic", "anthropic", ["claude-sonnet-81", "claude-sonnet-82", "claude-haiku-83"], "claude-sonnet-82"],
  ["openai", "openai-responses", ["gpt-84.1", "gpt-85", "gpt-85-mini", "text-embedding-9"], "gpt-85"],
  ["openai-compatible", "openai-chat", ["llama3", "nomic-embed-text"], "llama3"],
] as const)("%s connects, picks a default, and keeps its key sealed", async (kind, format, models, model) => {
  const { url } = await keyed(...models);
  const provider = await providers.connect({ kind, baseUrl: url, key: KEY });
  expect(provider).toMatchObject({ name: kind, hasKey: true, baseUrl: `${url}/v1`, defaultModel: model });
  expect(provider.models.join()).not.toContain("embed");
  expect(await providers.resolve({ provider: null, model: null })).toEqual({
    provider: kind,
    model,
    format,
    scripted: false,
    limits: UNKNOWN_LIMITS,
    truncatesAt: null,
  });
  expect(JSON.stringify([await world.db.select().from(table), await providers.list()])).not.toContain(KEY);
  expect((await providers.access(kind)).key).toBe(KEY);
});

test("Ollama needs no key, and the first provider stays the default when it is connected again", async () => {
  const { url, seen } = await standIn({ listing: listing("qwen3-coder", "gemma") });
  expect(await compatible(`${url}/v1/`, { name: "z" })).toMatchObject({ hasKey: false, defaultModel: "qwen3-coder" });
  await compatible(url, { name: "a" });
  await compatible(url, { name: "z", defaultModel: "gemma" });
  expect(await providers.resolve({ provider: null, model: null })).toMatchObject({ provider: "z", model: "gemma" });
  expect(seen.filter(({ headers }) => headers.authorization)).toEqual([]);
  await providers.remove("z");
  expect((await providers.list()).map(({ name }) => name)).toEqual(["a", "scripted"]);
});

test("a wrong key is refused without being repeated, and the working one stays", async () => {
  const { url } = await keyed("m");
  await compatible(url, { key: KEY });
  await expect(compatible(url, { key: "sk-wrong-key" })).rejects.toThrow(
    /refused the key \(401\).*Incorrect key: \[key\]/,
  );
  await expect(compatible(url)).rejects.toThrow(/needs a key/);
  await expect(compatible(url, { key: "sk-a\nb" })).rejects.toThrow(/Copy it again/);
  expect((await providers.access("openai-compatible")).key).toBe(KEY);
});

test("a wrong key is noticed where the list of models is public", async () => {
  const { url } = await standIn({ listing: listing("m"), model: () => refusal(401, "No such user") });
  await expect(compatible(url, { key: "sk-wrong-key" })).rejects.toThrow(/refused the key/);
});

test("a service with no list connects once its model is named", async () => {
  const { url } = await standIn({ model: (asked) => (asked.path === "/chat/completions" ? reply(asked) : undefined) });
  await expect(compatible(url)).rejects.toThrow(/name the model/);
  expect(await compatible(url, { defaultModel: "m" })).toMatchObject({ baseUrl: url, models: ["m"] });
});

test.each<[RegExp, (response: ServerResponse) => unknown]>([
  [/not with a list of models/, (response) => response.end("<html>Welcome</html>")],
  [/has no chat model/, (response) => sendJson(response, 200, { data: null })],
  [/refused the key \(400\)/, (response) => sendJson(response, 400, { error: { type: "no_db_connection" } })],
  [/answered 503/, (response) => sendJson(response, 503, {})],
  [/redirects to \/login/, (response) => response.writeHead(302, { location: "/login" }).end()],
  [/closed the connection/, (response) => response.destroy()],
])("%s stores nothing", async (message, answer) => {
  const { url, seen } = await serve((_, response) => answer(response));
  await expect(compatible(url, { key: KEY })).rejects.toThrow(message);
  expect(seen.map((request) => request.url)).not.toContain("/login");
  expect(await world.db.$count(table)).toBe(0);
});

test("a wrong address says what is wrong with it", async () => {
  const { url, close } = await keyed();
  await expect(compatible(url.replace("http", "https"))).rejects.toThrow(/does not speak HTTPS/);
  await close();
  await expect(compatible(url)).rejects.toThrow(/nothing is listening/);
  await expect(compatible("ftp://localhost")).rejects.toThrow(/not an http or https address/);
  await expect(compatible("http://me:secret@localhost")).rejects.toThrow(/own field/);
});

test.each([
  ["localhost:11434", ["http://localhost:11434/v1", "http://localhost:11434"]],
  ["llm.example/api/v1/chat/completions", ["https://llm.example/api/v1"]],
  ["https://llm.example/v1beta/openai/", ["https://llm.example/v1beta/openai"]],
])("%s is looked for at %j", (given, bases) => {
  expect(readAddress(given).bases).toEqual(bases);
});

test("the check goes through the server's proxy", async () => {
  const proxy = await standIn({ listing: listing("m") });
  const proxied = createProviders({ ...world, settings: { proxy: { ...noProxy, http: proxy.url } } });
  await proxied.connect({ kind: "openai-compatible", baseUrl: "http://llm.invalid" });
  expect(proxy.seen[0]?.url).toBe("http://llm.invalid/v1/models");
});

test("Gemini lists its models in its own way, and refuses a key with 400", async () => {
  const model = (name: string, method = "generateContent") => ({
    name: `models/${name}`,
    supportedGenerationMethods: [method],
  });
  const models = [model("gemini-2.5-pro"), model("gemini-3-flash"), model("gemini-3-pro"), model("aqa", "other")];
  const { url } = await standIn({ listing: { models } });
  expect(await providers.connect({ kind: "gemini", baseUrl: url, key: KEY })).toMatchObject({
    baseUrl: `${url}/v1beta`,
    models: ["gemini-3-pro", "gemini-3-flash", "gemini-2.5-pro"],
  });
  const strict = await serve((_, response) =>
    sendJson(response, 400, { error: { message: "Not valid", details: [{ reason: "API_KEY_INVALID" }] } }),
  );
  await expect(providers.connect({ kind: "gemini", baseUrl: strict.url, key: KEY })).rejects.toThrow(/refused the key/);
});

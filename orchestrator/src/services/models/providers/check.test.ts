import type { NewProvider } from "@deskhand/protocol";
import { beforeEach, expect, test } from "vitest";
import { createWorld, noProxy, serve } from "../../web/testing/world.ts";
import { readAddress } from "./asking/address.ts";
import { createProviders } from "./providers.ts";
import { MAX_CANDIDATES } from "./ranking.ts";
import { providerModels, providers as table } from "./tables.ts";
import { type Asked, listing, refusal, reply, type Said } from "./testing/service.ts";
import { standIn } from "./testing/stand-in.ts";

const world = await createWorld();
const providers = createProviders({ ...world, settings: { proxy: noProxy } });
const KEY = "sk-right-0123456789";

beforeEach(async () => {
  await world.db.delete(table);
  await world.db.delete(providerModels);
});

const connect = ({ url }: { url: string }, more: Partial<NewProvider> = {}) =>
  providers.connect({ name: "p", kind: "openai-compatible", baseUrl: url, key: KEY, ...more });
const modelsOf = ({ asked }: { asked: Asked[] }) => asked.map(({ model }) => model);

async function expectRefused(connecting: Promise<unknown>, message: RegExp): Promise<void> {
  await expect(connecting).rejects.toThrow(message);
  expect([await world.db.$count(table), await world.db.$count(providerModels)]).toEqual([0, 0]);
}

test.each(["anthropic", "openai", "gemini", "openai-compatible"] as const)(
  "%s: one request offers a tool, and a model that does not call it is kept with a warning",
  async (kind) => {
    let how: Parameters<typeof reply>[1] = "tool";
    const service = await standIn({ listing: listing("m"), model: (asked) => reply(asked, how) });
    expect(await connect(service, { kind })).toMatchObject({ checked: true, warnings: [] });
    expect(service.asked).toMatchObject([{ model: "m", body: { tools: [{}] } }]);

    how = "cut";
    expect((await connect(service, { kind })).warnings).toEqual([expect.stringMatching(/^m reached its limit/)]);
    how = "text";
    const { warnings } = await connect(service, { kind });
    expect(warnings).toEqual([expect.stringMatching(/^m answered without calling the tool/)]);
    expect((await providers.list())[0]?.warnings).toEqual(warnings);
  },
);

test("a refused default gives way to the next, and the result says why", async () => {
  const refusals: Record<string, Said> = {
    "gemini-3-pro": refusal(429, "Quota exceeded, limit: 0"),
    "gemini-3-flash": refusal(404, "No longer available to new users"),
  };
  const service = await standIn({
    listing: listing("gemini-2.5-flash", "gemini-3-flash", "gemini-3-pro"),
    model: ({ model }) => refusals[model],
  });
  expect(await connect(service, { kind: "gemini" })).toMatchObject({
    defaultModel: "gemini-2.5-flash",
    passedOver: [
      { model: "gemini-3-pro", why: expect.stringMatching(/429.*limit: 0/) },
      { model: "gemini-3-flash", why: expect.stringMatching(/404.*new users/) },
    ],
  });
});

test("the walk is bounded, and ends at once on a key with no credit", async () => {
  const many = listing(...Array.from({ length: 30 }, (_, major) => `gpt-${major + 1}`));
  const forbidding = await standIn({ listing: many, model: () => refusal(403, "Not for this project") });
  await expectRefused(connect(forbidding), /refused the model "gpt-30" \(403\).*key may use it.*Not for this project/);
  expect(forbidding.asked).toHaveLength(MAX_CANDIDATES);

  const unfunded = await standIn({ listing: many, model: () => [429, { error: { code: "insufficient_quota" } }] });
  await expectRefused(connect(unfunded), /has no credit/);
  expect(unfunded.asked).toHaveLength(1);
});

test("a model that a person named is never swapped", async () => {
  const service = await standIn({
    listing: listing("qwen3", "gemma:latest"),
    model: ({ model }) => (model === "gemma" ? refusal(400, "gemma:latest does not support tools") : undefined),
  });
  await expectRefused(connect(service, { defaultModel: "gemma" }), /needs a model that takes tools/);
  await expectRefused(connect(service, { defaultModel: "qwen4" }), /has no model "qwen4". It has qwen3, gemma:latest/);
  expect(modelsOf(service)).toEqual(["gemma", "qwen4"]);
});

test("a name that is not listed counts only if the service tells names apart", async () => {
  const careless = await standIn({ listing: listing("small.gguf"), model: (asked) => reply(asked) });
  await expectRefused(connect(careless, { defaultModel: "smal" }), /answers to any name. It has small.gguf/);

  const careful = await standIn({
    listing: listing("m"),
    model: (asked) => (asked.model === "unlisted" ? reply(asked) : undefined),
  });
  expect(await connect(careful, { defaultModel: "unlisted" })).toMatchObject({ warnings: [], checked: true });
});

test("a reasoning model is asked again with the name of the limit that it takes", async () => {
  const service = await standIn({
    listing: listing("o9"),
    model: ({ body }) => (body.max_tokens ? refusal(400, "Use 'max_completion_tokens' instead.") : undefined),
  });
  expect((await connect(service)).warnings).toEqual([]);
  expect(service.asked.at(-1)?.body.max_completion_tokens).toBeGreaterThan(1000);
});

test("a 200 that is no model's reply is a refusal", async () => {
  const service = await standIn({ listing: listing("m"), model: () => refusal(200, "Upstream is down") });
  await expectRefused(connect(service), /gave no reply from the model "m".*Upstream is down/);
  const site = await serve((_, response) => response.end("<html>Welcome</html>"));
  await expectRefused(connect(site, { defaultModel: "m" }), /not as a model's API/);
});

test("with no check, no model is asked, but a wrong key is still noticed", async () => {
  const service = await standIn({ key: KEY, listing: listing("m") });
  await expectRefused(connect(service, { key: "sk-wrong", check: false }), /refused the key/);
  expect(await connect(service, { check: false })).toMatchObject({ defaultModel: "m", checked: false, warnings: [] });
  expect((await connect(service, { check: false, defaultModel: "n" })).warnings.join()).toMatch(/does not list n/);
  expect(service.asked).toEqual([]);

  await service.close();
  const later = await connect(service, { name: "later", check: false, defaultModel: "m" });
  expect(later.warnings.join()).toMatch(/could not be reached/);
});

test("a check that the caller gives up stores nothing", async () => {
  const leaving = new AbortController();
  const { url } = await standIn({ listing: listing("m"), model: () => void leaving.abort() });
  await expectRefused(providers.connect({ kind: "openai-compatible", baseUrl: url }, leaving.signal), /abort/);
});

test.each([
  ["https://a.openai.azure.com/", "https://a.openai.azure.com/openai/v1"],
  ["https://a.openai.azure.com/openai/v1/responses", "https://a.openai.azure.com/openai/v1"],
  [
    "https://a.openai.azure.com/openai/responses?api-version=2025-04-01-preview",
    "https://a.openai.azure.com/openai/v1",
  ],
  [
    "https://a.services.ai.azure.com/models/chat/completions?api-version=1",
    "https://a.services.ai.azure.com/openai/v1",
  ],
  ["https://a.services.ai.azure.com/api/projects/p", "https://a.services.ai.azure.com/openai/v1"],
  ["https://a.services.ai.azure.com/anthropic/v1/messages", "https://a.services.ai.azure.com/anthropic/v1"],
  [
    "https://bedrock-runtime.eu-west-1.amazonaws.com/anthropic",
    "https://bedrock-runtime.eu-west-1.amazonaws.com/anthropic/v1",
  ],
])("%s is looked for at %s", (given, base) => {
  expect(readAddress(given).bases[0]).toBe(base);
});

test("Azure's target URI gives the address and the deployment, which its listing does not name", async () => {
  const service = await standIn({
    listing: listing("gpt-5"),
    model: (asked) => (asked.model === "prod" ? reply(asked) : refusal(404, "The deployment does not exist")),
  });
  const at = (path: string) => ({ url: `${service.url}/openai/${path}?api-version=2025-04-01-preview` });
  await expectRefused(connect(at("responses"), { kind: "openai" }), /by its deployment/);
  await expectRefused(connect(at("responses"), { kind: "openai", defaultModel: "test" }), /does not exist/);
  await expectRefused(connect({ url: `${service.url}?key=secret` }), /own field/);
  expect(await connect(at("deployments/prod/chat/completions"), { kind: "openai" })).toMatchObject({
    baseUrl: `${service.url}/openai/v1`,
    models: ["prod"],
  });
  expect(service.asked.at(-1)?.path).toBe("/openai/v1/responses");
});

test("extra headers are sent and sealed, and are hidden when the provider echoes them", async () => {
  const headers = "\uFEFF# For the proxy\r\n\r\nAnthropic-Workspace-Id:  wrkspc_0123 \r\nX-Pass: Bearer a:b-secret\r\n";
  const service = await standIn({
    listing: listing("m", "echo"),
    model({ model, headers }) {
      if (!headers["anthropic-workspace-id"]) return refusal(400, "anthropic-workspace-id is required");
      return model === "echo" ? refusal(403, `Not ${headers["anthropic-workspace-id"]} or a:b-secret`) : undefined;
    },
  });
  const anthropic = { kind: "anthropic", defaultModel: "m" } as const;
  await expectRefused(connect(service, anthropic), /Add the header "anthropic-workspace-id: ID"/);
  await expectRefused(connect(service, { ...anthropic, headers, defaultModel: "echo" }), /Not \[key\] or \[key\]/);

  const connected = await connect(service, { ...anthropic, headers });
  expect(connected.headers).toEqual(["anthropic-workspace-id", "x-pass"]);
  expect(JSON.stringify([connected, await world.db.select().from(table)])).not.toMatch(/wrkspc|b-secret/);
  expect(await providers.access("p")).toMatchObject({
    headers: { "x-api-key": KEY },
    extraHeaders: { "anthropic-workspace-id": "wrkspc_0123", "x-pass": "Bearer a:b-secret" },
    secrets: expect.arrayContaining([KEY, "wrkspc_0123", "Bearer a:b-secret", "a:b-secret"]),
  });
});

test.each([
  ["X-A: 1\n\nsk-secret", /Line 3 of the headers is not of the form "Name: value"/],
  ["Host: secret", /sets host, which belongs to the connection/],
  ["Content-Length: 1", /belongs to the connection/],
  ["Transfer-Encoding: chunked", /belongs to the connection/],
  ["Authorization: secret", /carries the key/],
  ["X-A: secret\nx-a: secret", /Line 2 .* repeats/],
  ["X-A:", /has no value/],
  ["X-A: “secret”", /not plain ASCII/],
])("the headers %j are refused without being repeated", async (headers, message) => {
  const connecting = connect({ url: "http://127.0.0.1:1" }, { headers });
  await expectRefused(connecting, message);
  await expect(connecting).rejects.not.toThrow(/secret/);
});

test("a new key keeps the default model, the overrides and the headers; a new address gets no headers", async () => {
  const offered = listing("qwen2");
  const service = await standIn({ listing: offered });
  await connect(service, { headers: "X-Team: blue" });
  await providers.setModel("p", { model: "qwen2", context: 64_000 });
  offered.data.push({ id: "qwen3", created: 9 });

  const kept = { defaultModel: "qwen2", limits: { context: 64_000 }, headers: ["x-team"] };
  expect(await providers.connect({ name: "p", kind: "openai-compatible", key: "sk-new" })).toMatchObject(kept);
  expect(service.asked.at(-1)?.headers).toMatchObject({ authorization: "Bearer sk-new", "x-team": "blue" });
  expect((await connect(service, { headers: "" })).headers).toEqual([]);

  await connect(service, { headers: "X-Team: blue" });
  const elsewhere = await standIn({ listing: offered });
  expect(await connect(elsewhere)).toMatchObject({ defaultModel: "qwen3", headers: [] });
  expect(elsewhere.seen.filter(({ headers }) => headers["x-team"])).toEqual([]);
});

test("a new key that may not use the model that a person named is refused, and the old one stays", async () => {
  const service = await standIn({
    listing: listing("qwen2", "qwen3"),
    model: ({ model, headers }) =>
      model === "qwen2" && headers.authorization === "Bearer sk-new" ? refusal(403, "No") : undefined,
  });
  await connect(service, { defaultModel: "qwen2" });
  await expect(connect(service, { key: "sk-new" })).rejects.toThrow(/refused the model "qwen2"/);
  expect((await providers.access("p")).key).toBe(KEY);
});

test("the default until now gives way when it is retired, and not when it is only busy", async () => {
  let trouble: Said | undefined;
  const service = await standIn({
    listing: listing("qwen2", "qwen3"),
    model: ({ model }) => (model === "qwen3" ? trouble : undefined),
  });
  await connect(service);
  trouble = refusal(529, "Overloaded");
  await expect(connect(service)).rejects.toThrow(/"qwen3" \(529\). Try again/);
  trouble = refusal(404, "Retired");
  expect(await connect(service)).toMatchObject({ defaultModel: "qwen2", passedOver: [{ model: "qwen3" }] });
});

import { EventEmitter, once } from "node:events";
import { type NewProvider, UNKNOWN_LIMITS } from "@deskhand/protocol";
import fc from "fast-check";
import { beforeEach, expect, test } from "vitest";
import { createRig } from "../../../work/tasks/testing/rig.ts";
import { pageOf } from "../../../work/threads/pages.ts";
import { pairTask } from "../../agents/pairing.ts";
import { createWorld, noProxy } from "../../web/testing/world.ts";
import { createPrices } from "../pricing/prices.ts";
import { taskUsage } from "../usage/reports.ts";
import { addSpending, usageByModel } from "../usage/sums.ts";
import { prices as priceRows } from "../usage/tables.ts";
import { lookUp } from "./asking/catalogue.ts";
import { settleLimits } from "./limits.ts";
import { createProviders } from "./providers.ts";
import { providerModels, providers as table } from "./tables.ts";
import { type Behaviour, listing, reply } from "./testing/service.ts";
import { standIn } from "./testing/stand-in.ts";

const { db, vault, log } = await createWorld();
const rig = createRig(db);
const providers = createProviders({ ...rig, vault, log, settings: { proxy: noProxy } });
const prices = createPrices(db, rig.bus, providers);

beforeEach(async () => {
  for (const each of [table, providerModels, priceRows]) await db.delete(each);
});

async function connect(behaviour: Behaviour, more: Partial<NewProvider> = {}) {
  const service = await standIn(behaviour);
  const connected = await providers.connect({ name: "p", kind: "openai-compatible", baseUrl: service.url, ...more });
  return { ...service, connected };
}

const resolve = (model: string | null = null) => providers.resolve({ provider: "p", model });

/** An Ollama that loads a model when it is asked, with the window that it was last started with. */
function ollama(...models: string[]) {
  let [window, loaded] = [4096, new Set<string>()];
  const behaviour: Behaviour = {
    listing: listing(...models.map((model) => `${model}:latest`)),
    model(asked) {
      loaded.add(asked.model);
      return reply(asked);
    },
    routes: {
      "/api/ps": () => ({ models: [...loaded].map((name) => ({ name, context_length: window })) }),
      "/api/generate": ({ model }) => ({ done: loaded.add(String(model)).size > 0 }),
      "/api/show": () => ({
        capabilities: ["completion", "tools", "thinking"],
        model_info: { "general.architecture": "qwen3", "qwen3.context_length": 262_144 },
      }),
    },
  };
  function restart(tokens: number): void {
    [window, loaded] = [tokens, new Set()];
  }
  return { behaviour, restart };
}

async function taskOn(settings: { model?: string } = {}) {
  const projectId = await rig.addProject({ provider: "p", ...settings });
  const { id } = await rig.add(projectId, { skipPlan: true });
  const million = {
    requests: 1,
    input: 1e6,
    cacheRead: 0,
    cacheWrite: 0,
    output: 0,
    estimatedInput: 0,
    estimatedOutput: 0,
  };
  return {
    pair: () => pairTask({ db, transact: rig.transact, providers }, id),
    notices: async () =>
      (await pageOf(db, id, { limit: 100 })).entries.flatMap(({ kind, text }) => (kind === "notice" ? text : [])),
    spendMillion: (model: string) => addSpending(db, { projectId, taskId: id, turn: 1, provider: "p", model }, million),
    cost: async () => (await taskUsage(db, id)).usage.cost,
  };
}

const supported = { supported: true };

test.each<[string, NewProvider["kind"], Behaviour, object, object | null]>([
  [
    "Anthropic",
    "anthropic",
    {
      listing: {
        data: [
          {
            id: "m",
            max_input_tokens: 1e6,
            max_tokens: 128_000,
            capabilities: { image_input: supported, thinking: supported },
          },
        ],
      },
    },
    { context: 1e6, output: 128_000, images: true, reasoning: true },
    null,
  ],
  [
    "Gemini",
    "gemini",
    {
      listing: {
        models: [
          {
            name: "models/m",
            supportedGenerationMethods: ["generateContent"],
            inputTokenLimit: 1_048_576,
            outputTokenLimit: 65_536,
            thinking: true,
          },
        ],
      },
    },
    { context: 1_048_576, output: 65_536, reasoning: true },
    null,
  ],
  [
    "OpenRouter",
    "openai-compatible",
    {
      listing: {
        data: [
          { id: "claude-without-tools", supported_parameters: [] },
          {
            id: "m",
            context_length: 262_144,
            top_provider: { context_length: 131_072, max_completion_tokens: 131_072 },
            architecture: { input_modalities: ["text"] },
            supported_parameters: ["tools"],
            pricing: { prompt: "0.00000027", completion: "0.0000011", input_cache_read: "0.00000007" },
          },
        ],
      },
    },
    { context: 131_072, output: 32_768, images: false, reasoning: false },
    { input: 0.27, output: 1.1, cacheRead: 0.07, cacheWrite: null, source: "service" },
  ],
  [
    "vLLM",
    "openai-compatible",
    { listing: { data: [{ id: "gpt-4o", max_model_len: 8192 }] } },
    { context: 8192, output: 2048 },
    null,
  ],
  [
    "llama.cpp",
    "anthropic",
    {
      listing: listing("claude-sonnet-4-5"),
      routes: { "/props": () => ({ default_generation_settings: { n_ctx: 65_536 }, modalities: { vision: false } }) },
    },
    { context: 65_536, output: 16_384, images: false },
    null,
  ],
  [
    "LiteLLM",
    "openai",
    {
      listing: listing("m"),
      routes: {
        "/model/info": () => ({
          data: [400_000, 200_000].map((max_input_tokens) => ({
            model_name: "m",
            model_info: {
              max_input_tokens,
              max_output_tokens: 64_000,
              supports_vision: true,
              supports_reasoning: null,
              input_cost_per_token: 3e-6,
              output_cost_per_token: 1.5e-5,
            },
          })),
        }),
      },
    },
    { context: 200_000, output: 64_000, images: true },
    { input: 3, output: 15, source: "service" },
  ],
])("%s says what its model takes and costs", async (_, kind, behaviour, limits, price) => {
  await connect(behaviour, { kind });
  expect(await resolve()).toMatchObject({ limits: { ...UNKNOWN_LIMITS, ...limits }, truncatesAt: null });
  expect(await providers.showModel("p")).toMatchObject({ sources: { context: "service" }, price });
});

test("the catalogue knows a model by who sells it, and an open model at an unknown address not at all", () => {
  const sonnet = { context: 200_000, output: 64_000, images: true, reasoning: true };
  expect(lookUp("https://api.anthropic.com/v1", "claude-sonnet-4-5-20250929")).toMatchObject({
    ...sonnet,
    price: { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 },
  });
  const bedrock = "https://bedrock-runtime.eu-west-1.amazonaws.com/anthropic/v1";
  expect(lookUp(bedrock, "eu.anthropic.claude-sonnet-4-5-20250929-v1:0")).toMatchObject({
    ...sonnet,
    price: { input: 3.3 },
  });
  expect(lookUp("https://proxy.example/v1", "openai/gpt-4o")).toMatchObject({ output: 16_384, price: { input: 2.5 } });
  expect(lookUp("https://api.deepseek.com/v1", "deepseek-v4-pro").images).toBe(false);
  expect(lookUp("https://api.deepseek.com/v1", "deepseek-chat").price?.output).toBe(1.1);
  expect(lookUp("https://api.openai.com/v1", "gpt-6.9-sol")).toMatchObject({ output: 128_000, price: undefined });
  for (const model of ["gpt-oss-120b", "deepseek-v4-pro", "hosted_vllm/gpt-4o"]) {
    expect(lookUp("http://gpu.example:8000/v1", model)).toEqual({});
  }
});

test("Ollama's window is the one in use, warns once, and holds from the next message when it is raised", async () => {
  const { behaviour, restart } = ollama("qwen3", "gpt-4o");
  const { connected, seen, close } = await connect(behaviour, { defaultModel: "qwen3" });
  expect(connected.limits).toEqual({ context: 4096, output: 1024, images: false, reasoning: true, effort: null });
  expect(connected.warnings).toEqual([
    expect.stringMatching(/4,096 tokens.*too small.*OLLAMA_CONTEXT_LENGTH=\d+.*num_ctx/),
  ]);

  const task = await taskOn({ model: "gpt-4o" });
  await task.pair();
  await task.pair();
  expect(await task.notices()).toEqual([expect.stringMatching(/^The window of gpt-4o is 4,096 .* for OpenCode/)]);
  await task.spendMillion("gpt-4o");
  expect(await task.cost()).toBeNull();

  restart(65_536);
  expect((await task.pair()).limits).toMatchObject({ context: 65_536, output: 16_384 });
  const requests = seen.length;
  expect(await resolve("gpt-4o:latest")).toMatchObject({ limits: { context: 65_536 }, truncatesAt: 65_536 });
  expect(seen).toHaveLength(requests);

  await providers.setModel("p", { model: "gpt-4o", context: 100_000 });
  await task.pair();
  expect((await task.notices()).slice(1)).toEqual([expect.stringMatching(/set to 100,000 .* gives it only 65,536/)]);
  expect(await resolve("gpt-4o")).toMatchObject({ limits: { context: 100_000 }, truncatesAt: 65_536 });
  await providers.setModel("p", { model: "gpt-4o", context: 50_000 });
  expect((await resolve("gpt-4o")).truncatesAt).toBe(50_000);

  await providers.setModel("p", { model: "gpt-4o", context: null });
  await close();
  expect((await task.pair()).limits.context).toBe(65_536);
});

test("a message waits for a raised window though the model is slow to load, and a page does not", async () => {
  const { behaviour, restart } = ollama("qwen3");
  await connect(behaviour);
  restart(65_536);
  const { routes = {} } = behaviour;
  const [load, loading] = [routes["/api/generate"], new EventEmitter()];
  routes["/api/generate"] = (body) => once(loading, "done").then(() => load?.(body));

  const paired = providers.refresh({ provider: "p", model: null });
  expect((await providers.showModel("p")).limits.context).toBe(4096);
  loading.emit("done");
  expect((await paired).limits.context).toBe(65_536);
});

test("a warning says when the model itself cannot take a larger window", async () => {
  const { connected } = await connect({
    listing: { data: [{ id: "small.gguf", meta: { n_ctx_train: 8192 } }] },
    routes: { "/props": () => ({ default_generation_settings: { n_ctx: 4096 } }) },
  });
  expect(connected.warnings).toEqual([expect.stringMatching(/--ctx-size \d+.*trained for only 8,192/)]);
});

test("a provider that an earlier release stored is asked when it is first used", async () => {
  const { url } = await standIn(ollama("gpt-4o").behaviour);
  await db
    .insert(table)
    .values({ name: "p", kind: "openai-compatible", baseUrl: `${url}/v1`, models: [], defaultModel: "gpt-4o" });
  await providers.reprice([]);
  expect([(await resolve()).limits, await prices.list()]).toEqual([UNKNOWN_LIMITS, []]);
  await (await taskOn()).pair();
  expect(await resolve()).toMatchObject({ limits: { context: 4096 }, truncatesAt: 4096 });
});

test("showing the default model notices a raised window, and a warning goes once its cause has", async () => {
  const { behaviour, restart } = ollama("other");
  const { connected } = await connect(behaviour, { defaultModel: "qwen3", check: false });
  expect(connected.warnings).toEqual([expect.stringMatching(/does not list qwen3/)]);
  behaviour.listing = listing("other", "qwen3");
  restart(131_072);
  expect(await providers.showModel("p")).toMatchObject({ limits: { context: 131_072 }, warnings: [] });
  expect((await providers.showModel("p", "other")).limits.context).toBeNull();
});

test("a person's limit wins for its own model, until it is made automatic again", async () => {
  await connect({ listing: listing("claude-sonnet-4-5", "claude-haiku-4-5") }, { kind: "anthropic" });
  const model = "claude-haiku-4-5";
  await providers.setModel("p", { model, context: 16_000, images: false });
  expect(await providers.setModel("p", { model, effort: "high" })).toMatchObject({
    isDefault: false,
    limits: { context: 16_000, output: 4000, images: false, reasoning: true, effort: "high" },
    sources: { context: "person", output: "window", images: "person", effort: "person" },
    automatic: { context: 200_000 },
    warnings: [expect.stringContaining("deskhand provider set p --model claude-haiku-4-5 --context")],
  });
  expect((await resolve()).limits).toMatchObject({ context: 200_000, images: true });
  await expect(providers.setModel("p", { model, output: 16_000 })).rejects.toThrow(/no room for a prompt/);
  await expect(providers.setModel("p", { model: "claude-hiku", context: 9000 })).rejects.toThrow(/has no model/);

  expect(await providers.setModel("p", { model, context: null, makeDefault: true })).toMatchObject({
    limits: { context: 200_000, images: false },
    sources: { context: "catalogue" },
  });
  expect((await resolve()).model).toBe(model);
  await providers.remove("p");
  expect([await db.$count(providerModels), await prices.list()]).toEqual([0, []]);
});

test("the scripted model takes limits too", async () => {
  await providers.setModel("scripted", { model: "scripted", images: false });
  expect((await providers.resolve({ provider: null, model: null })).limits.images).toBe(false);
  await expect(providers.setModel("scripted", { model: "gpt" })).rejects.toThrow(/only the model "scripted"/);
});

test("a cost uses the catalogue's price until a person sets one, and again when that is removed", async () => {
  await connect({ listing: listing("claude-sonnet-4-5", "claude-haiku-4-5") }, { kind: "anthropic" });
  const of = { provider: "p", model: "claude-haiku-4-5" };
  const task = await taskOn({ model: of.model });
  await task.pair();
  await task.spendMillion(of.model);
  expect(await task.cost()).toBe(1);
  await expect(prices.remove(of)).rejects.toThrow(/comes from the catalogue/);

  await prices.set({ ...of, input: 7, output: 7, cacheRead: null, cacheWrite: null });
  await task.pair();
  await providers.reprice(await usageByModel(db));
  expect(await task.cost()).toBe(7);
  await prices.remove(of);
  expect(await task.cost()).toBe(1);
  await providers.remove("p");
  expect(await task.cost()).toBe(1);
});

test("the output always leaves room in the window, and is never more than anyone said", () => {
  const tokens = fc.option(fc.integer({ min: 256, max: 2e6 }), { nil: undefined });
  const figures = fc.record({ context: tokens, output: tokens });
  const knowledge = fc.record({ overrides: figures, reported: figures, catalogue: figures, local: fc.boolean() });
  const property = fc.property(knowledge, (known) => {
    const { context, output } = settleLimits(known).limits;
    expect(output ?? 0).toBeLessThan(context ?? Infinity);
    expect(output ?? 0).toBeLessThanOrEqual(
      known.overrides.output ?? known.reported.output ?? known.catalogue.output ?? Infinity,
    );
  });
  fc.assert(property, { seed: 20_261_229, numRuns: 500 });
});

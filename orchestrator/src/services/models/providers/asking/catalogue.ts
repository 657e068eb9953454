import type { Rates } from "@deskhand/protocol";
import { calcPrice, findProvider, type ModelPrice, type Provider } from "@pydantic/genai-prices";
import { MODEL_CONFIGS, type ModelConfig } from "llm-zoo";
import { type Facts, undated } from "./facts.ts";

// Both catalogues are data inside their packages, and neither is asked to update itself.
// genai-prices has prices and windows by seller. llm-zoo has output limits and abilities by model.

/** Models whose weights only their maker has, so that any address which serves one is passing it on. */
const MAKERS = [
  [/^claude-/, "anthropic"],
  [/^(gpt-\d|o\d(-|$)|codex-)/, "openai"],
  [/^gemini-/, "google"],
] as const;

/** Without what routers and clouds put before a name. A local runner's prefix stays, so that it matches nothing. */
const bareName = (model: string) =>
  model
    .toLowerCase()
    .replace(/^((openrouter|anthropic|openai|azure|azure_ai|bedrock|vertex_ai|gemini|google|models)\/)+/, "")
    .replace(/^([a-z-]+\.)?anthropic\.(.*?)(-v\d(:\d)?)?$/, "$2");

function sellerAt(baseUrl: string): Provider | undefined {
  return findProvider({ providerApiUrl: baseUrl });
}

export function isHosted(baseUrl: string): boolean {
  return sellerAt(baseUrl) !== undefined;
}

/** What the catalogues say of a model at this address. An open model at an unknown address may be anyone's. */
export function lookUp(baseUrl: string, model: string): Facts {
  const name = bareName(model);
  const seller = sellerAt(baseUrl);
  const providerId = seller?.id ?? MAKERS.find(([pattern]) => pattern.test(name))?.[1];
  if (!providerId) return {};
  const priceAt = (timestamp: Date) => calcPrice({}, seller ? model : name, { providerId, timestamp });
  const sold = priceAt(new Date());
  const entries = entriesFor(name);
  const [entry] = entries;
  // Some sellers charge less at some hours. The dearest hour is the one by which a budget holds.
  const prices = sold?.model.prices;
  const hours =
    Array.isArray(prices) && prices.some(({ constraint }) => constraint?.type === "time_of_date")
      ? Array.from({ length: 24 }, (_, hour) => priceAt(new Date(new Date().setUTCHours(hour, 45))))
      : [sold];
  return {
    context: sold?.model.context_window ?? entry?.contextWindow,
    output: entry?.maxOutputTokens,
    images: entry?.capabilities.supportsVision,
    reasoning: entry && entries.some(({ capabilities }) => capabilities.supportsReasoning),
    price: hours
      .flatMap((hour) => (hour && ratesOf(hour.model_price)) ?? [])
      .toSorted((a, b) => b.output - a.output)[0],
  };
}

/** llm-zoo lists a model once with thinking and once without. A point release that it lacks goes by its major version. */
function entriesFor(name: string): ModelConfig[] {
  const named = (wanted: string) =>
    Object.values(MODEL_CONFIGS).filter(({ fullName }) => undated(fullName.toLowerCase()) === wanted);
  const exact = named(undated(name));
  const isPointRelease = exact.length === 0 && MAKERS.some(([pattern]) => pattern.test(name));
  return isPointRelease ? named(undated(name).replace(/(-\d+)[.-]\d(?=-|$)/, "$1")) : exact;
}

function ratesOf(price: ModelPrice): Rates | undefined {
  const rate = (key: string) => {
    const given = price[key];
    return typeof given === "object" ? given.base : (given ?? null);
  };
  const [input, output] = [rate("input_mtok"), rate("output_mtok")];
  if (input === null || output === null) return undefined;
  return { input, output, cacheRead: rate("cache_read_mtok"), cacheWrite: rate("cache_write_mtok") };
}

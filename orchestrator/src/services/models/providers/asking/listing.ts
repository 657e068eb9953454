import * as z from "zod";
import { Count, type Facts, Flag, maybe, modelKey, perMillion, undated, Words } from "./facts.ts";

export interface Listed {
  id: string;
  /** In seconds, or 0. */
  created: number;
  /** The service says that it is on its way out, or takes no tools. */
  unfit: boolean;
  /** The listing gives the window that the server was started with, as vLLM's does. */
  selfServed?: boolean;
  aliases?: string[];
  facts: Facts;
}

const MAX_MODELS = 2000;
const NOT_FOR_CHAT =
  /embed|whisper|tts|dall-e|moderation|rerank|transcribe|realtime|audio|-image|sora|davinci|babbage/i;

const Name = z.string().min(1).max(200);
const Supported = maybe(z.object({ supported: z.boolean() }).transform(({ supported }) => supported));
const Dollars = maybe(z.string().min(1).transform(Number));

const Entry = z
  .object({
    id: Name,
    created: z.number().catch(0),
    // Anthropic
    max_input_tokens: Count,
    max_tokens: Count,
    lifecycle: maybe(z.string()),
    capabilities: maybe(z.object({ image_input: Supported, thinking: Supported })),
    // OpenRouter
    context_length: Count,
    top_provider: maybe(z.object({ context_length: Count, max_completion_tokens: Count })),
    architecture: maybe(z.object({ input_modalities: Words })),
    supported_parameters: Words,
    pricing: maybe(
      z.object({ prompt: Dollars, completion: Dollars, input_cache_read: Dollars, input_cache_write: Dollars }),
    ),
    // vLLM
    max_model_len: Count,
    // llama.cpp
    aliases: Words,
    meta: maybe(z.object({ n_ctx_train: Count })),
  })
  .transform(
    ({ id, created, capabilities, top_provider: top, supported_parameters: takes, pricing, ...model }): Listed => ({
      id,
      created,
      unfit: (model.lifecycle ?? "active") !== "active" || takes?.includes("tools") === false,
      selfServed: model.max_model_len !== undefined,
      aliases: model.aliases ?? [],
      facts: {
        context: model.max_model_len ?? model.max_input_tokens ?? top?.context_length ?? model.context_length,
        trained: model.meta?.n_ctx_train,
        output: model.max_tokens ?? top?.max_completion_tokens,
        images: capabilities?.image_input ?? model.architecture?.input_modalities?.includes("image"),
        reasoning: capabilities?.thinking ?? takes?.includes("reasoning"),
        price: perMillion({
          input: pricing?.prompt,
          output: pricing?.completion,
          cacheRead: pricing?.input_cache_read,
          cacheWrite: pricing?.input_cache_write,
        }),
      },
    }),
  );

const GeminiEntry = z.object({
  name: Name,
  supportedGenerationMethods: z.array(z.string()).catch([]),
  inputTokenLimit: Count,
  outputTokenLimit: Count,
  thinking: Flag,
});
const GeminiListing = z.object({ models: z.array(GeminiEntry) }).transform(({ models }) =>
  models
    .filter((model) => model.supportedGenerationMethods.includes("generateContent"))
    .map(
      ({ name, inputTokenLimit, outputTokenLimit, thinking }): Listed => ({
        id: name.replace(/^models\//, ""),
        created: 0,
        unfit: false,
        facts: { context: inputTokenLimit, output: outputTokenLimit, reasoning: thinking },
      }),
    ),
);

// An Ollama with no models lists null, and some services leave out the wrapper.
const Listing = z.union([
  z.array(Entry),
  z.object({ data: z.array(Entry).nullable() }).transform(({ data }) => data ?? []),
  GeminiListing,
]);

/** Undefined when this is no list of models. */
export function readListing(body: unknown): Listed[] | undefined {
  const listed = Listing.safeParse(body).data;
  return listed && [...new Map(listed.map((model) => [modelKey(model.id), model])).values()].slice(0, MAX_MODELS);
}

/** It can hold a conversation, and is a name rather than a pattern of names. */
export function isForChat({ id }: Listed): boolean {
  return !NOT_FOR_CHAT.test(id) && !id.includes("*");
}

/** There is a listing, and it has this name neither as it is, as an alias, with a date, nor by a pattern such as `openai/*`. */
export function lacks(listing: Listed[] | undefined, model: string): boolean {
  const key = modelKey(model);
  const vouches = ({ id, aliases }: Listed) =>
    modelKey(id) === key ||
    aliases?.includes(model) ||
    undated(id) === key ||
    (id.endsWith("*") && model.startsWith(id.slice(0, -1)));
  return listing !== undefined && listing.length > 0 && !listing.some(vouches);
}

import * as z from "zod";
import { LimitOverrides, LimitSource, ModelLimits } from "./model-limits.ts";
import { Done, may, route } from "./route.ts";
import { SourcedPrice } from "./usage.ts";

export const SCRIPTED_PROVIDER = "scripted";

/** The wire format that a provider speaks. */
export const ModelFormat = z.enum(["anthropic", "openai-chat", "openai-responses", "gemini"]);
export type ModelFormat = z.infer<typeof ModelFormat>;

export const ProviderKind = z.enum(["anthropic", "openai", "gemini", "openai-compatible"]);
export type ProviderKind = z.infer<typeof ProviderKind>;

export const formatOfKind: Record<ProviderKind, ModelFormat> = {
  anthropic: "anthropic",
  // OpenAI serves its coding models, and reasoning together with tools, only through Responses.
  openai: "openai-responses",
  gemini: "gemini",
  "openai-compatible": "openai-chat",
};

export const Provider = z.object({
  name: z.string(),
  kind: z.enum([...ProviderKind.options, SCRIPTED_PROVIDER]),
  baseUrl: z.string().nullable(),
  hasKey: z.boolean(),
  headers: z.array(z.string()).describe("The names of its extra headers"),
  models: z.array(z.string()),
  defaultModel: z.string(),
  limits: ModelLimits.describe("Of the default model"),
  checked: z.boolean().describe("The default model has answered a real request"),
  warnings: z.array(z.string()).describe("Why an agent may fail with the default model"),
});
export type Provider = z.infer<typeof Provider>;

export const ConnectedProvider = Provider.extend({
  passedOver: z
    .array(z.object({ model: z.string(), why: z.string() }))
    .describe("Better defaults that were tried first, and refused"),
});
export type ConnectedProvider = z.infer<typeof ConnectedProvider>;

const ModelName = z
  .string({ error: "Give the model's name" })
  .trim()
  .min(1, "Give the model's name")
  .max(200, "A model's name has at most 200 characters");

export const NewProvider = z.object({
  name: z.string().trim().min(1).max(60).optional().describe("By default, the kind"),
  kind: ProviderKind,
  baseUrl: z.string().trim().max(2000).optional(),
  key: z.string().trim().max(8000).optional(),
  headers: z
    .string({ error: 'Give one text, with lines of "Name: value"' })
    .max(16_000, "The headers may have at most 16,000 characters")
    .optional()
    .describe('Lines of "Name: value", stored like a key. Left out, those stored for the same address are kept'),
  defaultModel: ModelName.optional(),
  check: z.boolean().optional().describe("False skips the request to the model"),
});
export type NewProvider = z.infer<typeof NewProvider>;

export const ModelDetails = z.object({
  provider: z.string(),
  model: z.string(),
  isDefault: z.boolean(),
  limits: ModelLimits,
  sources: z.record(ModelLimits.keyof(), LimitSource.nullable()),
  automatic: ModelLimits.describe("What the limits would be with no overrides"),
  overrides: LimitOverrides,
  price: SourcedPrice.nullable(),
  warnings: z.array(z.string()),
});
export type ModelDetails = z.infer<typeof ModelDetails>;

export const ModelChange = LimitOverrides.extend({
  model: ModelName,
  makeDefault: z.boolean().optional(),
  check: z.boolean().optional().describe("False skips the request that tries a new default, or an unlisted name"),
});
export type ModelChange = z.infer<typeof ModelChange>;

export const providerApi = {
  list: route({
    method: "GET",
    path: "/providers",
    summary: "List model providers",
    access: may("read", "installation"),
    response: z.array(Provider),
  }),
  connect: route({
    method: "POST",
    path: "/providers",
    summary: "Try a provider with one small request and store it, replacing a provider of the same name",
    access: may("administer", "installation"),
    body: NewProvider,
    response: ConnectedProvider,
  }),
  showModel: route({
    method: "GET",
    path: "/providers/:provider/model",
    summary: "Show a model's limits and price, and where each came from",
    access: may("read", "installation"),
    query: z.object({ model: ModelName.optional().describe("By default, the provider's default") }),
    response: ModelDetails,
  }),
  setModel: route({
    method: "PATCH",
    path: "/providers/:provider/model",
    summary: "Override a model's limits, or make it the default. Null makes a limit automatic again",
    access: may("administer", "installation"),
    body: ModelChange,
    response: ModelDetails,
  }),
  remove: route({
    method: "DELETE",
    path: "/providers/:provider",
    summary: "Forget a provider",
    access: may("administer", "installation"),
    response: Done,
  }),
};

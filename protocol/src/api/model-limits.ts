import * as z from "zod";

/** What one model can take and give. Null is not known. */
export const ModelLimits = z.object({
  context: z.int().nullable().describe("Its window, in tokens"),
  output: z.int().nullable().describe("The most tokens in one reply, its thinking included"),
  images: z.boolean().nullable().describe("It takes images"),
  reasoning: z.boolean().nullable().describe("It thinks before it answers"),
  effort: z.string().nullable().describe("How hard it is asked to think. Null leaves that to the agent"),
});
export type ModelLimits = z.infer<typeof ModelLimits>;

export const UNKNOWN_LIMITS: ModelLimits = { context: null, output: null, images: null, reasoning: null, effort: null };

export const EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "max"] as const;

const tokens = (least: number) => {
  const error = `Give a whole number of tokens, from ${least} to 100,000,000`;
  return z.int({ error }).min(least, { error }).max(1e8, { error });
};

/** What a person says of a model, which wins over the service and the catalogue. */
export const LimitOverrides = z
  .object({
    context: tokens(256).nullable(),
    output: tokens(16).nullable(),
    images: z.boolean({ error: "Give true or false" }).nullable(),
    reasoning: z.boolean({ error: "Give true or false" }).nullable(),
    effort: z.enum(EFFORTS, { error: `Give one of ${EFFORTS.join(", ")}` }).nullable(),
  })
  .partial();
export type LimitOverrides = z.infer<typeof LimitOverrides>;

/** Where a figure came from. `window` is an output limit that was worked out to leave room for the prompt. */
export const LimitSource = z.enum(["person", "service", "catalogue", "window"]);
export type LimitSource = z.infer<typeof LimitSource>;

export const sourceLabels: Record<LimitSource, string> = {
  person: "set by you",
  service: "from the service",
  catalogue: "from the catalogue",
  window: "a share of the window",
};

export const limitLabels: Record<keyof ModelLimits, string> = {
  context: "Context",
  output: "Output",
  images: "Images",
  reasoning: "Reasoning",
  effort: "Effort",
};
export const LIMIT_NAMES = ModelLimits.keyof().options;

export function describeLimit(limits: ModelLimits, name: keyof ModelLimits): string {
  const value = limits[name];
  if (value === null) return name === "effort" ? "left to the agent" : "not known";
  if (typeof value === "boolean") return value ? "yes" : "no";
  return typeof value === "number" ? `${value.toLocaleString("en")} tokens` : value;
}

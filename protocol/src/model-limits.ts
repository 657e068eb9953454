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

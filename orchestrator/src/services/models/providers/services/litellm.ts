import * as z from "zod";
import { Count, Flag, maybe, perMillion } from "../asking/facts.ts";
import type { Place, Service } from "./service.ts";

const Dollars = maybe(z.number());
const Info = z.object({
  data: z.array(
    z.object({
      model_name: z.string(),
      litellm_params: maybe(z.object({ model: z.string() })),
      model_info: z.object({
        max_input_tokens: Count,
        max_output_tokens: Count,
        supports_vision: Flag,
        supports_reasoning: Flag,
        input_cost_per_token: Dollars,
        output_cost_per_token: Dollars,
        cache_read_input_token_cost: Dollars,
        cache_creation_input_token_cost: Dollars,
      }),
    }),
  ),
});

const deploymentsAt = async ({ caller, root }: Place) =>
  Info.safeParse(await caller.peek(`${root}/model/info`)).data?.data;

export const litellm: Service = {
  label: "LiteLLM",
  local: false,
  truncates: false,
  recognise: async (place) => Boolean((await deploymentsAt(place))?.length),

  async describe(place, model) {
    // Several deployments may share a name, and a request must fit whichever one it reaches.
    const [narrowest] = ((await deploymentsAt(place)) ?? [])
      .filter(({ model_name }) => model_name === model)
      .toSorted((a, b) => (a.model_info.max_input_tokens ?? 1e9) - (b.model_info.max_input_tokens ?? 1e9));
    if (!narrowest) return {};
    const info = narrowest.model_info;
    const price = perMillion({
      input: info.input_cost_per_token,
      output: info.output_cost_per_token,
      cacheRead: info.cache_read_input_token_cost,
      cacheWrite: info.cache_creation_input_token_cost,
    });
    return {
      context: info.max_input_tokens,
      output: info.max_output_tokens,
      images: info.supports_vision,
      reasoning: info.supports_reasoning,
      // It gives zeros for a model that it does not know.
      price: price?.input || price?.output ? price : undefined,
      standsFor: narrowest.litellm_params?.model,
    };
  },
};

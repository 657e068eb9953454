import * as z from "zod";
import { Count, Flag, maybe } from "../asking/facts.ts";
import { LOADING_MS, type Service } from "./service.ts";

const Props = z.object({
  default_generation_settings: z.object({ n_ctx: Count }),
  modalities: maybe(z.object({ vision: Flag })),
  chat_template: maybe(z.string()),
});

export const llamaCpp: Service = {
  label: "llama.cpp",
  local: true,
  truncates: false,
  raise: (tokens) => `restart llama-server with --ctx-size ${tokens} (times the slots, if you set --parallel)`,
  recognise: async ({ caller, root }) => Props.safeParse(await caller.peek(`${root}/props`)).success,

  async describe({ caller, root }, model, load) {
    let props = Props.safeParse(await caller.peek(`${root}/props`)).data;
    // A router of several models has no window of its own.
    if (props && !props.default_generation_settings.n_ctx) {
      const query = new URLSearchParams({ model, autoload: String(load) });
      props = Props.safeParse(await caller.peek(`${root}/props?${query}`, { timeoutMs: LOADING_MS })).data;
    }
    return {
      context: props?.default_generation_settings.n_ctx,
      images: props?.modalities?.vision,
      reasoning: /<think>|enable_thinking|reasoning_effort/.test(props?.chat_template ?? "") || undefined,
    };
  },
};

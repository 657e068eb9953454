import * as z from "zod";
import { Count, maybe, modelKey, Words } from "../asking/facts.ts";
import { LOADING_MS, type Service } from "./service.ts";

const Loaded = z.object({ models: z.array(z.object({ name: z.string(), context_length: Count })) });
const Shown = z.object({
  parameters: maybe(z.string()),
  capabilities: Words,
  remote_host: maybe(z.string()),
  model_info: z.record(z.string(), z.unknown()).catch({}),
});

export const ollama: Service = {
  label: "Ollama",
  local: true,
  truncates: true,
  raise: (tokens) =>
    `restart Ollama with OLLAMA_CONTEXT_LENGTH=${tokens}, or set "PARAMETER num_ctx ${tokens}" in the model's Modelfile, which wins`,
  recognise: async ({ caller, root }) => Loaded.safeParse(await caller.peek(`${root}/api/ps`)).success,

  async describe({ caller, root }, model, load) {
    const shown = Shown.safeParse(await caller.peek(`${root}/api/show`, { json: { model } })).data;
    if (!shown) return {};
    const { parameters = "", capabilities, remote_host, model_info } = shown;
    const abilities = { images: capabilities?.includes("vision"), reasoning: capabilities?.includes("thinking") };
    const trained = Count.parse(model_info[`${model_info["general.architecture"]}.context_length`]);
    if (remote_host) return { ...abilities, context: trained };

    // The window depends on the server's settings and memory, and shows only while the model is loaded.
    // A request with no prompt loads it as an agent's request would.
    if (load) await caller.peek(`${root}/api/generate`, { json: { model, stream: false }, timeoutMs: LOADING_MS });
    const loaded = Loaded.safeParse(await caller.peek(`${root}/api/ps`)).data?.models;
    const inUse = loaded?.find(({ name }) => modelKey(name).toLowerCase() === modelKey(model).toLowerCase());
    const own = Count.parse(Number(/^num_ctx\s+(\d+)/m.exec(parameters)?.[1]));
    return { ...abilities, trained, context: inUse?.context_length ?? (own && Math.min(own, trained ?? own)) };
  },
};

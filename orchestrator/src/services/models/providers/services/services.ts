import type { Caller } from "../asking/caller.ts";
import { isHosted } from "../asking/catalogue.ts";
import type { Facts } from "../asking/facts.ts";
import type { Listed } from "../asking/listing.ts";
import { litellm } from "./litellm.ts";
import { llamaCpp } from "./llama-cpp.ts";
import { ollama } from "./ollama.ts";
import type { Place, Service } from "./service.ts";

const vllm: Service = {
  label: "vLLM",
  local: true,
  truncates: false,
  raise: (tokens) => `restart vLLM with --max-model-len ${tokens}`,
  recognise: async (_, listing) => listing.some(({ selfServed }) => selfServed),
  describe: async () => ({}),
};

const services = { ollama, "llama.cpp": llamaCpp, litellm, vllm };
export type ServiceName = keyof typeof services | "other";

export function serviceNamed(name: ServiceName | null | undefined): Service | undefined {
  return name && name !== "other" ? services[name] : undefined;
}

const placeOf = (caller: Caller, baseUrl: string): Place => ({ caller, root: baseUrl.replace(/\/v1(beta)?$/, "") });

export async function recogniseService(caller: Caller, baseUrl: string, listing: Listed[]): Promise<ServiceName> {
  if (isHosted(baseUrl)) return "other";
  const names = Object.keys(services) as (keyof typeof services)[];
  const found = await Promise.all(names.map((name) => services[name].recognise(placeOf(caller, baseUrl), listing)));
  return names[found.indexOf(true)] ?? "other";
}

export async function describeModel(
  caller: Caller,
  { service, baseUrl }: { service: ServiceName | null; baseUrl: string },
  model: string,
  load: boolean,
): Promise<Facts> {
  return (await serviceNamed(service)?.describe(placeOf(caller, baseUrl), model, load)) ?? {};
}

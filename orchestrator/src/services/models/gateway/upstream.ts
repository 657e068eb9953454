import { SCRIPTED_PROVIDER } from "@deskhand/protocol";
import type { Send } from "../../../base/egress/client.ts";
import type { ProviderAccess, Providers } from "../providers/providers.ts";
import { askScriptedModel, type ModelAnswer } from "../scripted/model.ts";
import { type Inference, serialize } from "./request.ts";

/** What stands behind the gateway: a real provider, or the scripted model. */
export interface Upstream {
  /** How the thread names it, at the start of a sentence. */
  label: string;
  /** Its key and the values of its headers, none of which an error may repeat. */
  secrets: string[];
  /** Those that are masked in a reply too. A header may hold a plain name or address, which a model writes in earnest. */
  tokens: string[];
  ask(inference: Inference, signal: AbortSignal): Promise<ModelAnswer>;
}

const TOKEN = /^(?=.*\d)[\w.~+/=-]+$/;
/** Shorter keys are stand-ins such as "ollama", which a model may well write in earnest. */
const SHORTEST_TOKEN = 12;
const LISTS = ["anthropic-beta", "openai-beta"];

const scripted: Upstream = {
  label: "The scripted model",
  secrets: [],
  tokens: [],
  ask: async ({ path, json }, signal) => askScriptedModel(path, serialize(json), signal),
};

export async function findUpstream(providers: Providers, send: Send, name: string): Promise<Upstream> {
  if (name === SCRIPTED_PROVIDER) return scripted;
  const access = await providers.access(name);
  return {
    label: `The model provider ${JSON.stringify(name)}`,
    secrets: access.secrets,
    tokens: access.secrets.filter(
      (secret) => secret.length >= SHORTEST_TOKEN && (secret === access.key || TOKEN.test(secret)),
    ),
    async ask({ path, headers, json }, signal) {
      const body = serialize(json);
      const url = new URL(access.baseUrl + path.slice("/v1".length));
      const answer = await send(url, { method: "POST", headers: joinHeaders(access, headers), body, signal });
      return { status: answer.statusCode, headers: answer.headers, body: answer.body };
    },
  };
}

/** The person's headers win over the agent's, and the agent's over those of the kind. Lists of betas are joined. */
function joinHeaders(
  { headers, extraHeaders }: ProviderAccess,
  agents: Record<string, string>,
): Record<string, string> {
  const joined = { ...headers, ...agents, ...extraHeaders };
  for (const name of LISTS.filter((list) => list in agents && list in extraHeaders)) {
    const items = `${extraHeaders[name]},${agents[name]}`.split(",").map((item) => item.trim());
    joined[name] = [...new Set(items.filter(Boolean))].join(",");
  }
  return joined;
}

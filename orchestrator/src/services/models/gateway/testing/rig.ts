import type { IncomingMessage, ServerResponse } from "node:http";
import { frameMessage, frameStage, type ModelLimits, type ProviderKind } from "@deskhand/protocol";
import { createTransact } from "../../../../base/events/transact.ts";
import { newId } from "../../../../base/ids.ts";
import { turns } from "../../../../work/turns/tables.ts";
import type { Sighted } from "../../../../work/turns/witness.ts";
import { createWorld, noProxy, recordNotices, serve, serveGateway } from "../../../web/testing/world.ts";
import { sealCredentials } from "../../providers/asking/credentials.ts";
import { createProviders, type Providers } from "../../providers/providers.ts";
import { providers as table } from "../../providers/tables.ts";
import { createBudgets } from "../../usage/budgets.ts";
import { createModelGateway } from "../gateway.ts";

export const KEY = "sk-marker-0123456789/abcdef";
export const CHAT = "/v1/chat/completions";

export function turn(text: string, id = "m1", stream = true) {
  const messages = [{ role: "user", content: frameMessage({ id, text }) + frameStage("implementing") }];
  return { model: "dearer", stream, messages, tools: [{ function: { name: "bash" } }] };
}

interface Options {
  patienceSeconds?: number;
  limits?: Partial<ModelLimits>;
  truncatesAt?: number;
  headers?: Record<string, string>;
  mayAnswer?(): Promise<void>;
}

/** The model gateway on a real database, for tasks that are in the middle of a turn. */
export async function createGatewayRig() {
  const world = await createWorld();
  const providers = createProviders({ ...world, settings: { proxy: noProxy } });
  const budgets = createBudgets({ ...world, transact: createTransact(world.db, world.bus) });

  async function taskOn(provider: string, { patienceSeconds = 600, limits, truncatesAt, mayAnswer }: Options = {}) {
    const { reporter, notices } = recordNotices();
    const caller = await world.addTask({}, { provider, name: "chosen", scripted: provider === "scripted" });
    const first = { id: newId(), number: 1, promptId: "p", attempt: 1, restarted: false };
    await world.db.insert(turns).values({ ...first, taskId: caller.taskId, stage: "implementing" });
    const seen: Sighted[] = [];
    const resolve: Providers["resolve"] = async (wanted) => {
      const choice = await providers.resolve(wanted);
      return { ...choice, truncatesAt: truncatesAt ?? null, limits: { ...choice.limits, ...limits } };
    };
    const gateway = createModelGateway({
      ...{ ...world, budgets, reporter, mayAnswer },
      providers: { ...providers, resolve },
      witness: async (_turn, sighted) => void seen.push(sighted),
      settings: { proxy: noProxy, modelPatienceSeconds: patienceSeconds },
    });
    const { url } = await serveGateway(gateway, caller);
    const ask = (body: unknown = turn("Hi"), path = CHAT, init: RequestInit = {}) =>
      fetch(url + path, { method: "POST", body: JSON.stringify(body), redirect: "manual", ...init });
    return { ask, notices, seen };
  }

  async function taskWith(
    answer: (request: IncomingMessage, response: ServerResponse) => unknown,
    kind: ProviderKind = "openai-compatible",
    options: Options = {},
  ) {
    const provider = await serve(answer);
    const name = newId();
    const row = { name, kind, baseUrl: `${provider.url}/api`, key: world.vault.seal(KEY), defaultModel: "m" };
    const { headers } = sealCredentials(world.vault, { key: null, headers: options.headers ?? {} });
    await world.db.insert(table).values({ ...row, headers, models: [] });
    return { provider, name, ...(await taskOn(name, options)) };
  }

  return { providers, taskOn, taskWith };
}

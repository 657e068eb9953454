import type { IncomingMessage } from "node:http";
import { json } from "node:stream/consumers";
import { type Loopback, sendJson, serveLoopback } from "../../../web/testing/loopback.ts";

export interface Asked {
  model: string;
  path: string;
  body: Record<string, unknown>;
  headers: IncomingMessage["headers"];
}

export type Said = [status: number, body: unknown];

export interface Behaviour {
  /** Anything else is refused with 401, and echoed. */
  key?: string;
  /** The answer to `GET …/models`. Without one, the service keeps no list. */
  listing?: unknown;
  /** By default it calls the tool for a listed model, and answers 404 for any other. */
  model?(asked: Asked): Said | undefined;
  /** The program's own routes, by path. */
  routes?: Record<string, (body: Record<string, unknown>) => unknown>;
}

export const listing = (...ids: string[]) => ({ data: ids.map((id, created) => ({ id, created })) });
export const refusal = (status: number, message: string): Said => [status, { error: { message } }];

/** A reply in the format of the route that was asked. */
export function reply({ path }: Asked, how: "tool" | "text" | "cut" = "tool"): Said {
  const [tool, cut] = [how === "tool", how === "cut"];
  if (path.endsWith("/messages")) {
    return [200, { content: [{ type: tool ? "tool_use" : "text" }], stop_reason: cut ? "max_tokens" : "end_turn" }];
  }
  if (path.endsWith("/responses")) {
    return [200, { output: [{ type: tool ? "function_call" : "message" }], status: cut ? "incomplete" : "completed" }];
  }
  if (path.endsWith(":generateContent")) {
    const parts = [tool ? { functionCall: { name: "report_ready" } } : { text: "ready" }];
    return [200, { candidates: [{ content: { parts }, finishReason: cut ? "MAX_TOKENS" : "STOP" }] }];
  }
  const message = tool ? { tool_calls: [{ function: { name: "report_ready" } }] } : { content: "ready" };
  return [200, { choices: [{ message, finish_reason: cut ? "length" : "stop" }] }];
}

/** `asked` holds the requests that reached a model. */
export type StandIn = Loopback & { asked: Asked[] };

/** A provider on loopback. */
export async function serveStandIn(behaviour: Behaviour): Promise<StandIn> {
  const asked: Asked[] = [];
  async function answer(request: IncomingMessage): Promise<Said> {
    const { headers, method } = request;
    const path = new URL(request.url ?? "", "http://loopback").pathname;
    const body = (method === "POST" ? await json(request) : {}) as Record<string, unknown>;
    const key = headers["x-api-key"] ?? headers["x-goog-api-key"] ?? headers.authorization?.replace("Bearer ", "");
    if (behaviour.key && key !== behaviour.key) return refusal(401, `Incorrect key: ${key}`);
    const route = behaviour.routes?.[path];
    if (route) return [200, await route(body)];
    if (path.endsWith("/models") && behaviour.listing) return [200, behaviour.listing];
    if (method !== "POST" || path.startsWith("/api/")) return [404, {}];
    const model = /models\/(.+):/.exec(path)?.[1] ?? String(body.model);
    const each = { model, path, body, headers };
    asked.push(each);
    const listed = JSON.stringify(behaviour.listing ?? "").includes(`${model}"`);
    return behaviour.model?.(each) ?? (listed ? reply(each) : refusal(404, `No model ${model}`));
  }
  return {
    ...(await serveLoopback(async (request, response) => sendJson(response, ...(await answer(request))))),
    asked,
  };
}

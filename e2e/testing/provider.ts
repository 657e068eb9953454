import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { type ModelFormat, type ProviderKind, providerApi } from "@deskhand/protocol";
import { answerAsScripted, listModels } from "../../orchestrator/src/services/models/scripted/handler.ts";
import { serveLoopback } from "../../orchestrator/src/services/web/testing/loopback.ts";
import type { TestServer } from "./server.ts";

export const kindFor: Record<ModelFormat, ProviderKind> = {
  anthropic: "anthropic",
  gemini: "gemini",
  "openai-chat": "openai-compatible",
  "openai-responses": "openai",
};

export interface Asked {
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
}

export interface TestProvider {
  url: string;
  /** Every request to a model so far. */
  asked: Asked[];
  /** Sees each request first. The scripted model answers unless this has begun a response. */
  meddle?(asked: Asked, response: ServerResponse): unknown;
  /** Connects it under this name, in the format's own kind, with the first model as its default. */
  connect(server: TestServer, name: string, format: ModelFormat): Promise<void>;
  close(): Promise<void>;
}

/** A provider on loopback, which has the scripted model answer under these names. */
export async function serveProvider(...models: [string, ...string[]]): Promise<TestProvider> {
  const { url, close } = await serveLoopback(async (request, response) => {
    if (listModels(request, response, models)) return;
    if (request.method !== "POST") return response.writeHead(404).end();
    const body = await buffer(request).catch(() => undefined);
    if (!body) return;
    const asked = { url: request.url ?? "", headers: request.headers, body: body.toString() };
    provider.asked.push(asked);
    await provider.meddle?.(asked, response);
    if (!response.headersSent) await answerAsScripted(request, body, response);
  });
  const provider: TestProvider = {
    url,
    close,
    asked: [],
    async connect(server, name, format) {
      const body = { name, kind: kindFor[format], baseUrl: url, defaultModel: models[0] };
      await server.api.call(providerApi.connect, { body });
      provider.asked.length = 0;
    },
  };
  return provider;
}

interface Part {
  role?: string;
  content?: unknown;
}

interface Body {
  system?: unknown;
  systemInstruction?: unknown;
  messages?: Part[];
  input?: Part[];
  tools?: unknown[];
  text?: { format?: unknown };
}

export const bodyOf = ({ body }: Asked): Body => JSON.parse(body);

/** The newest request that was for the work, and not for a title. */
export function lastWork({ asked }: TestProvider): Asked {
  const found = asked.findLast((one) => one.body.includes("ask_person") && !bodyOf(one).text?.format);
  if (!found) throw new Error("The agent has not asked the model anything.");
  return found;
}

export function instructionsOf(asked: Asked): string {
  const { system, systemInstruction, messages = [], input = [] } = bodyOf(asked);
  const parts = [...messages, ...input].filter(({ role }) => role === "system" || role === "developer");
  return JSON.stringify([system, systemInstruction, parts.map(({ content }) => content)]);
}

import type { IncomingMessage } from "node:http";
import type { ModelFormat } from "@deskhand/protocol";
import { readUpTo } from "@deskhand/protocol/link";
import * as z from "zod";
import { UserError } from "../../../base/errors.ts";
import { parseJson } from "../../../base/json.ts";
import { at, isObject, listOf, plainKey } from "../wire/json.ts";
import { findRoute, geminiPath, ROUTE_NAMES } from "../wire/routes.ts";

/** An agent's request, with only what may be passed on. */
export interface Inference {
  path: string;
  headers: Record<string, string>;
  json: Record<string, unknown>;
  format: ModelFormat;
  /** It only measures a prompt, which costs nothing. */
  counts: boolean;
  streamed: boolean;
  /** Agents ask for titles and summaries, with no tools, alongside their real work. */
  lane: "work" | "side";
}

export const MAX_REQUEST_BYTES = 32 * 1024 * 1024;

/** Codex sends it with requests whose tools are an item of the conversation. */
export const LITE_HEADER = "x-openai-internal-codex-responses-lite";
const PASSED_HEADERS = ["accept", "anthropic-beta", "anthropic-version", "openai-beta", "user-agent", LITE_HEADER];

/** Each names a model to answer, or others to fall back on. */
const MODEL_KEYS = new Set(["model", "models", "fallbacks"]);

const Body = z.looseObject({});

export async function readInference(request: IncomingMessage, model: string): Promise<Inference> {
  const [path = "", query] = (request.url ?? "").split("?");
  const route = findRoute(path);
  if (request.method !== "POST" || !route) {
    throw new UserError("not_inference", `The model gateway passes only POST to ${ROUTE_NAMES}.`, { status: 404 });
  }
  if (route.method === "streamGenerateContent" && new URLSearchParams(query).get("alt") !== "sse") {
    throw new UserError("bad_request", "The model gateway streams only server-sent events. Add ?alt=sse.");
  }
  const { bytes, whole } = await readUpTo(request.iterator({ destroyOnReturn: false }), MAX_REQUEST_BYTES);
  if (!whole) {
    request.resume();
    throw new UserError("request_too_large", "A request to the model may be at most 32 MB.", { status: 413 });
  }
  const body = Body.safeParse(parseJson(bytes)).data;
  if (!body) throw new UserError("bad_request", "A request to the model must be a JSON object.");
  if (body.background) {
    throw new UserError("bad_request", "The model gateway passes no background request: its tokens cannot be counted.");
  }

  const passed = Object.entries(request.headers).filter(([name]) => PASSED_HEADERS.includes(name));
  const streamed = route.method ? route.method === "streamGenerateContent" : body.stream === true;
  // The owner chose the model, and pays for it.
  const asked = Object.fromEntries(Object.entries(body).filter(([key]) => !MODEL_KEYS.has(plainKey(key))));
  const json: Record<string, unknown> = route.method ? forGemini(asked, model) : { ...asked, model };
  if (route.format === "openai-chat" && streamed) {
    // Only then does a stream report its tokens.
    json.stream_options = { ...(isObject(body.stream_options) && body.stream_options), include_usage: true };
  }
  return {
    path: route.method ? `/v1${geminiPath(model, route.method)}` : path,
    headers: {
      ...Object.fromEntries(passed.map(([name, value]) => [name, String(value)])),
      "content-type": "application/json",
      "accept-encoding": "identity",
    },
    json,
    format: route.format,
    counts: route.counts,
    streamed: streamed && !route.counts,
    lane: !route.counts && offersTools(body) && !asksForJson(body) ? "work" : "side",
  };
}

/** Codex asks for a title in this way, alongside its work and with all its tools on offer. */
function asksForJson({ text }: Record<string, unknown>): boolean {
  return at(at(text, "format"), "type") === "json_schema";
}

/** With its current models, Codex gives its tools as an item of the conversation. */
function offersTools({ tools, input }: Record<string, unknown>): boolean {
  const added = listOf(input).filter((item) => at(item, "type") === "additional_tools");
  return [tools, ...added.map((item) => at(item, "tools"))].some((list) => Array.isArray(list) && list.length > 0);
}

export function serialize(json: object): Buffer {
  try {
    return Buffer.from(JSON.stringify(json));
  } catch {
    throw new UserError("bad_request", "The request to the model is nested too deeply.");
  }
}

/** The path names the model. Only a request that is wrapped, to be measured, must name it again. */
function forGemini(body: Record<string, unknown>, model: string): Record<string, unknown> {
  const { generateContentRequest, generate_content_request, ...rest } = body;
  const wrapped = Body.safeParse(generateContentRequest ?? generate_content_request).data;
  const name = `models/${model.replace(/^models\//, "")}`;
  return wrapped ? { ...rest, generateContentRequest: { ...wrapped, model: name } } : rest;
}

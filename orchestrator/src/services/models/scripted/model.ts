import { STATUS_CODES } from "node:http";
import type { ModelFormat } from "@deskhand/protocol";
import * as z from "zod";
import { hasMoreValues } from "../../../base/json.ts";
import { findRoute, ROUTE_NAMES } from "../wire/routes.ts";
import { readAnthropic } from "./formats/anthropic.ts";
import { add, countTokens, type Said, type WireRequest } from "./formats/format.ts";
import { readGemini } from "./formats/gemini.ts";
import { readOpenaiChat } from "./formats/openai-chat.ts";
import { readOpenaiResponses } from "./formats/openai-responses.ts";
import { decide } from "./script/decide.ts";
import { describeImages } from "./script/images.ts";
import { type Piece, perform } from "./script/perform.ts";

export const SCRIPTED_MODEL = "scripted";
/** Each could be a fault that the refusal describes. */
const MAX_VALUES = 100_000;

/** An HTTP reply. Its body throws where the connection is to be cut. */
export interface ModelAnswer {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: AsyncIterable<Buffer>;
}

/** Each throws when the body is not in its format. */
const readers: Record<ModelFormat, (body: unknown, method?: string) => WireRequest> = {
  "openai-chat": readOpenaiChat,
  "openai-responses": readOpenaiResponses,
  anthropic: readAnthropic,
  gemini: readGemini,
};

/** Answers one inference request as a provider would. */
export function askScriptedModel(path: string, body: Buffer, signal: AbortSignal): ModelAnswer {
  const route = findRoute(path);
  if (!route) return refusal(404, `The scripted model answers only ${ROUTE_NAMES}.`);
  if (hasMoreValues(body, MAX_VALUES)) return refusal(400, "The conversation is too long for the scripted model.");
  let request: WireRequest;
  try {
    request = readers[route.format](JSON.parse(body.toString()), route.method);
  } catch (error) {
    return refusal(400, error instanceof z.ZodError ? z.prettifyError(error) : "The request is not JSON.");
  }
  if (route.counts) {
    const { input } = countTokens(request.conversation.turns, { text: "" });
    const count = route.format === "gemini" ? { totalTokens: input } : { input_tokens: input };
    return answer(200, "application/json", [JSON.stringify(count)]);
  }
  const move = decide({ ...request.conversation, look: () => describeImages(body.toString()) });
  if (move.kind === "fail") return refusal(move.status, `${STATUS_CODES[move.status] ?? "Failed"}, as scripted.`);
  const pieces = perform(move, signal);
  if (request.stream) return answer(200, "text/event-stream", request.events(pieces));
  return answer(200, "application/json", atOnce(request, pieces));
}

async function* atOnce(request: WireRequest, pieces: AsyncIterable<Piece>): AsyncGenerator<string> {
  let said: Said = { text: "" };
  for await (const piece of pieces) said = add(said, piece);
  yield JSON.stringify(request.whole(said));
}

function refusal(status: number, message: string): ModelAnswer {
  return answer(status, "application/json", [
    JSON.stringify({ type: "error", error: { type: "scripted_error", message } }),
  ]);
}

function answer(status: number, contentType: string, texts: AsyncIterable<string> | string[]): ModelAnswer {
  async function* bytes() {
    for await (const text of texts) yield Buffer.from(text);
  }
  return { status, headers: { "content-type": contentType }, body: bytes() };
}

import type { ModelFormat, Tokens } from "@deskhand/protocol";
import { at, listOf } from "../wire/json.ts";

/** What one event of a stream, or one whole reply, says. */
export interface Reading {
  /** Running totals for the reply. One that is left out stays as it was. */
  tokens: Partial<Tokens>;
  /** What the model said in it. */
  said: unknown;
}

const MAX_COUNT = 1e9;

function count(value: unknown, ...path: string[]): number | undefined {
  const found = at(value, ...path);
  return typeof found === "number" && found >= 0 ? Math.min(MAX_COUNT, Math.round(found)) : undefined;
}

/** Anthropic alone leaves cached tokens out of its input. It also leaves out what compacting the conversation took. */
function anthropic(event: unknown): Reading {
  const usage = at(event, "message", "usage") ?? at(event, "usage");
  const compactions = listOf(at(usage, "iterations")).filter((each) => at(each, "type") === "compaction");
  function whole(name: string): number | undefined {
    const own = count(usage, name);
    return own === undefined ? own : compactions.reduce<number>((sum, each) => sum + (count(each, name) ?? 0), own);
  }
  return {
    tokens: {
      input: whole("input_tokens"),
      cacheRead: whole("cache_read_input_tokens"),
      cacheWrite: whole("cache_creation_input_tokens"),
      output: whole("output_tokens"),
    },
    said: at(event, "type") === "content_block_delta" ? at(event, "delta") : at(event, "content"),
  };
}

function openai(usage: unknown, inputName: string, outputName: string): Partial<Tokens> {
  const prompt = count(usage, inputName);
  if (prompt === undefined) return {};
  const cacheRead = count(usage, `${inputName}_details`, "cached_tokens") ?? 0;
  const cacheWrite = count(usage, `${inputName}_details`, "cache_write_tokens") ?? 0;
  // Some compatible services count reasoning only in the total.
  const output = Math.max(count(usage, outputName) ?? 0, (count(usage, "total_tokens") ?? 0) - prompt);
  return { input: Math.max(0, prompt - cacheRead - cacheWrite), cacheRead, cacheWrite, output };
}

function gemini(event: unknown): Reading {
  const of = (name: string) => count(event, "usageMetadata", `${name}TokenCount`) ?? 0;
  const cacheRead = of("cachedContent");
  const input = Math.max(0, of("prompt") - cacheRead) + of("toolUsePrompt");
  const output = of("candidates") + of("thoughts");
  return {
    // Gemini leaves out a count of nought, and a chunk in mid-stream may have no counts at all.
    tokens: { ...(of("prompt") > 0 && { input, cacheRead }), ...(output > 0 && { output }) },
    said: listOf(at(event, "candidates")).map((candidate) => at(candidate, "content", "parts")),
  };
}

export const readers: Record<ModelFormat, (event: unknown) => Reading> = {
  anthropic,
  gemini,
  "openai-chat": (event) => ({
    tokens: openai(at(event, "usage"), "prompt_tokens", "completion_tokens"),
    said: listOf(at(event, "choices")).map((choice) => at(choice, "delta") ?? at(choice, "message")),
  }),
  "openai-responses": (event) => ({
    tokens: openai(at(event, "response", "usage") ?? at(event, "usage"), "input_tokens", "output_tokens"),
    said: at(event, "delta") ?? at(event, "output"),
  }),
};

import { StringDecoder } from "node:string_decoder";
import type { ModelFormat, Tokens } from "@deskhand/protocol";
import { createParser } from "eventsource-parser";
import { walk } from "../wire/json.ts";
import { readers } from "./readings.ts";

/** Reads a reply as it passes. */
export interface Meter {
  feed(chunk: Buffer): void;
  /** What the provider has reported so far. */
  reported(): Tokens;
  /** Ends the reply, whole or cut. Returns a guess at what the provider spent and did not report. */
  finish(request: unknown): { estimatedInput: number; estimatedOutput: number };
}

const MAX_HELD = 16 * 1024 * 1024;
const CHARACTERS_PER_TOKEN = 4;
/** About what a screenshot costs. Its length in base64 says nothing. */
const ENCODED_CHARACTERS = 6000;
const NOT_SPOKEN = new Set(["type", "role", "id", "signature", "thoughtSignature"]);

/** The length of the text in a piece of JSON. */
function lengthOf(json: unknown): number {
  let length = 0;
  walk(json, (value, key) => {
    if (typeof value !== "string" || NOT_SPOKEN.has(key)) return;
    const encoded = value.length > ENCODED_CHARACTERS && !/\s/.test(value);
    length += encoded ? ENCODED_CHARACTERS : value.length;
  });
  return length;
}

export function estimateTokens(request: unknown): number {
  return Math.ceil(lengthOf(request) / CHARACTERS_PER_TOKEN);
}

/** `onEvent` hears each event as it is read: parsed, or as its text where it is no JSON. */
export function createMeter(format: ModelFormat, maxHeld = MAX_HELD, onEvent?: (event: unknown) => void): Meter {
  const tokens: Tokens = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };
  const decoder = new StringDecoder();
  /** Characters that the model has said since its output was last counted. */
  let uncounted = 0;
  /** The reply itself tells whether it is a stream: a service may read the request's wish otherwise than we do. */
  let shape: "unknown" | "events" | "whole" | "too long" = "unknown";
  let whole = "";

  function read(text: string): void {
    let event: unknown;
    try {
      event = JSON.parse(text);
    } catch {
      onEvent?.(text.trim());
      return;
    }
    onEvent?.(event);
    const { tokens: now, said } = readers[format](event);
    uncounted = (now.output ?? 0) > tokens.output ? 0 : uncounted + lengthOf(said);
    for (const key of ["input", "cacheRead", "cacheWrite", "output"] as const) tokens[key] = now[key] ?? tokens[key];
  }

  const events = createParser({
    maxBufferSize: maxHeld,
    onEvent: ({ data }) => read(data),
    onError({ type }) {
      if (type === "max-buffer-size-exceeded") shape = "too long";
    },
  });

  function take(text: string): void {
    if (shape === "unknown" && text.trim() !== "") shape = text.trimStart().startsWith("{") ? "whole" : "events";
    if (shape === "events") events.feed(text);
    else if (shape === "too long") uncounted += text.length;
    else if (shape === "whole" && whole.length + text.length <= maxHeld) whole += text;
    else if (shape === "whole") [shape, uncounted, whole] = ["too long", whole.length + text.length, ""];
  }

  return {
    feed: (chunk) => take(decoder.write(chunk)),
    reported: () => ({ ...tokens }),
    finish(request) {
      if (shape === "events") events.feed("\n\n");
      if (shape === "whole") read(whole);
      const promptCounted = tokens.input + tokens.cacheRead + tokens.cacheWrite > 0;
      return {
        estimatedInput: promptCounted ? 0 : estimateTokens(request),
        estimatedOutput: Math.ceil(uncounted / CHARACTERS_PER_TOKEN),
      };
    },
  };
}

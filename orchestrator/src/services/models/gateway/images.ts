import { createHash } from "node:crypto";
import type { ModelFormat } from "@deskhand/protocol";
import { at, isObject, listOf, walk } from "../wire/json.ts";

type Part = Record<string, unknown>;

/** One image in a request. */
export interface Picture {
  hash(): string;
  /** Puts a note in its place, in the request itself. */
  replace(): void;
}

const NOTE = "[An image was left out here, because the model cannot be shown it. Do not guess at what it holds.]";

const shapes: Record<ModelFormat, { within: RegExp; is(part: Part): boolean; note: Part }> = {
  anthropic: { within: /^content$/, is: ({ type }) => type === "image", note: { type: "text", text: NOTE } },
  "openai-chat": { within: /^content$/, is: ({ type }) => type === "image_url", note: { type: "text", text: NOTE } },
  "openai-responses": {
    within: /^(content|output)$/,
    is: ({ type }) => type === "input_image",
    note: { type: "input_text", text: NOTE },
  },
  gemini: {
    within: /^parts$/,
    is: (part) => /^image\//.test(String(at(part, "inlineData", "mimeType") ?? at(part, "inline_data", "mime_type"))),
    note: { text: NOTE },
  },
};

export function findPictures(format: ModelFormat, request: unknown): Picture[] {
  const { within, is } = shapes[format];
  const found: Picture[] = [];
  walk(request, (part, key, owner) => {
    if (!isObject(part) || !isObject(owner) || !within.test(key) || !is(part)) return key !== "tools";
    found.push({
      // Agents move their marks for caching from one request to the next, so only the image's own data counts.
      hash: () => {
        const data = part.source ?? part.image_url ?? part.inlineData ?? part.inline_data ?? null;
        return createHash("sha256").update(JSON.stringify(data)).digest("base64");
      },
      replace: () => replace(format, owner, key, part),
    });
    return false;
  });
  return found;
}

function replace(format: ModelFormat, owner: Part, key: string, image: Part): void {
  const parts = listOf(owner[key]).map((part) => (part === image ? shapes[format].note : part));
  if (format === "gemini" && "response" in owner) {
    // The parts of a tool's result may hold only media.
    owner.response = { ...(isObject(owner.response) && owner.response), note: NOTE };
    owner[key] = listOf(owner[key]).filter((part) => part !== image);
  } else if (format === "openai-chat" && parts.every((part) => at(part, "type") === "text")) {
    // Some services that take no images take no list of parts either.
    owner[key] = parts.map((part) => at(part, "text")).join("\n");
  } else {
    owner[key] = parts;
  }
}

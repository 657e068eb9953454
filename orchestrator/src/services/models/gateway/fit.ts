import type { ModelLimits } from "@deskhand/protocol";
import { LRUCache } from "lru-cache";
import { parseJson } from "../../../base/json.ts";
import { at, isObject, listOf } from "../wire/json.ts";
import { findPictures, type Picture } from "./images.ts";
import { type Inference, LITE_HEADER } from "./request.ts";

const OUTPUT_KEYS = ["max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens"];

/** A provider refuses a request for a longer reply than its model can give. */
export function capOutput({ json, format, headers }: Inference, { output }: ModelLimits): void {
  // Anthropic also refuses a limit that leaves no room beside the budget for thinking.
  if (output === null || Number(at(json, "thinking", "budget_tokens")) >= output) return;
  // Codex has no setting for it. Its lighter form of request goes only to OpenAI's own models, and is left as it is.
  if (format === "openai-responses" && !headers[LITE_HEADER]) json.max_output_tokens ??= output;
  for (const options of [json, json.generationConfig].filter(isObject)) {
    for (const key of OUTPUT_KEYS) if (Number(options[key]) > output) options[key] = output;
  }
}

/** A call that was cut off stays in the conversation, and local servers refuse every request that holds one. */
export function mendCalls({ json }: Inference): void {
  const inChat = listOf(json.messages).flatMap((message) => listOf(at(message, "tool_calls")));
  const inResponses = listOf(json.input).filter((item) => at(item, "type") === "function_call");
  for (const call of [...inChat.map((each) => at(each, "function")), ...inResponses].filter(isObject)) {
    if (typeof call.arguments === "string" && parseJson(Buffer.from(call.arguments)) === undefined)
      call.arguments = "{}";
  }
}

/** The images of one request. */
export interface Images {
  leftOut(): number;
  /** Leaves out the rest. False when there are none. */
  leaveOut(): boolean;
  /** From now on, leaves those out at once: an image stays in the conversation, and so would be refused for ever. */
  remember(): void;
}

/** Keeps from a model the images that it cannot take, and those that it has refused. A new one is tried. */
export function createImageFilter(): (key: string, inference: Inference, limits: ModelLimits) => Images {
  const refused = new LRUCache<string, Set<string>>({ max: 500 });
  return (key, { format, json }, limits) => {
    const all = findPictures(format, json);
    const known = refused.get(key);
    const isKept = (picture: Picture) => limits.images !== false && !known?.has(picture.hash());
    let shown: Picture[] = [];
    for (const picture of all) {
      if (isKept(picture)) shown.push(picture);
      else picture.replace();
    }
    let tried = false;
    return {
      leftOut: () => all.length - shown.length,
      leaveOut() {
        if (shown.length === 0) return false;
        for (const picture of shown) picture.replace();
        [shown, tried] = [[], true];
        return true;
      },
      remember() {
        if (tried) refused.set(key, new Set(all.map((picture) => picture.hash())));
      },
    };
  };
}

import type { ModelFormat } from "@deskhand/protocol";
import { at, isObject, listOf } from "../wire/json.ts";

/** How a reply ended, by the provider's own account. */
export type Ending =
  /** With `calls`, the model waits for its tools. With `length`, it was stopped at a limit of tokens. */
  | { kind: "stop" | "calls" | "length" }
  /** The provider withheld it, or could not make sense of the model's call of a tool. */
  | { kind: "blocked" | "malformed"; reason: string }
  | { kind: "error"; error: unknown };

/** What one event of a stream, or one whole reply, says of the end. */
interface Sign {
  calls?: boolean;
  /** The provider's word for why the model stopped. */
  reason?: unknown;
  /** The reply is whole. */
  last?: boolean;
}

const LENGTH = /^(length|max_tokens|max_output_tokens|model_length|model_context_window_exceeded)$/i;
const BLOCKED =
  /^(content_filter|refusal|(image_)?safety|recitation|language|blocklist|prohibited_content|spii|other)$/i;
const MALFORMED = /^(malformed_\w+|unexpected_tool_call|too_many_tool_calls|missing_thought_signature)$/i;

function isCall(item: unknown): boolean {
  const type = at(item, "type");
  return typeof type === "string" && type.endsWith("_call");
}

const signs: Record<ModelFormat, (event: unknown) => Sign> = {
  anthropic(event) {
    const reason = at(event, "delta", "stop_reason") ?? at(event, "stop_reason");
    const type = at(event, "type");
    return { reason, calls: reason === "tool_use", last: type === "message_stop" || type === "message" };
  },
  gemini(event) {
    const [candidate] = listOf(at(event, "candidates"));
    const reason = at(candidate, "finishReason") ?? at(event, "promptFeedback", "blockReason");
    const calls = listOf(at(candidate, "content", "parts")).some((part) => at(part, "functionCall"));
    return { reason, calls, last: Boolean(reason) };
  },
  "openai-chat"(event) {
    const [choice] = listOf(at(event, "choices"));
    const reason = at(choice, "finish_reason");
    const calls = listOf(at(choice, "delta", "tool_calls") ?? at(choice, "message", "tool_calls")).length > 0;
    return { reason, calls, last: Boolean(reason) || event === "[DONE]" };
  },
  "openai-responses"(event) {
    const response = at(event, "response") ?? event;
    const type = at(event, "type");
    const incomplete = type === "response.incomplete" || at(response, "status") === "incomplete";
    return {
      reason: incomplete && (at(response, "incomplete_details", "reason") ?? "length"),
      calls: [at(event, "item"), ...listOf(at(response, "output"))].some(isCall),
      last: incomplete || type === "response.completed",
    };
  },
};

export interface EndingReader {
  take(event: unknown): void;
  /** Undefined while the reply is not whole. */
  ending(): Ending | undefined;
}

export function createEndingReader(format: ModelFormat): EndingReader {
  let [calls, last, reason] = [false, false, ""];
  let error: unknown;
  return {
    take(event) {
      const sign = signs[format](event);
      calls ||= sign.calls ?? false;
      last ||= sign.last ?? false;
      if (typeof sign.reason === "string" && sign.reason !== "") reason = sign.reason.slice(0, 60);
      error ??= errorIn(event);
    },
    ending() {
      if (error !== undefined || reason === "error") return { kind: "error", error: error ?? {} };
      if (!last) return undefined;
      if (LENGTH.test(reason)) return { kind: "length" };
      if (BLOCKED.test(reason)) return { kind: "blocked", reason };
      if (MALFORMED.test(reason)) return { kind: "malformed", reason };
      return { kind: calls ? "calls" : "stop" };
    },
  };
}

/** A provider that fails after it has answered 200, as when it is overloaded or out of credit, says why in an event. */
function errorIn(event: unknown): unknown {
  const error = at(event, "response", "error") ?? at(event, "error") ?? at(listOf(at(event, "choices"))[0], "error");
  if (isObject(error) || (typeof error === "string" && error !== "")) return error;
  const type = at(event, "type");
  return type === "error" || type === "response.failed" ? event : undefined;
}

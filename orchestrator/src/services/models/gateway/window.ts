import { LRUCache } from "lru-cache";
import { estimateTokens } from "../usage/meter.ts";
import { errorBody } from "./answers.ts";
import type { Complaint } from "./faults.ts";

/** Stands in for the refusal that a service such as Ollama never gives: it drops what does not fit, and answers. */
export interface WindowGuard {
  /** The refusal, if the request looks too long. */
  before(): Complaint | undefined;
  /** The same, if the service's count of the prompt shows that it was cut down to the window. */
  after(promptTokens: number): Complaint | undefined;
}

export function createWindowGuards(): (key: string, request: unknown, window: number) => WindowGuard {
  /** By how much the service's last count passed the estimate. A conversation only grows, so that carries over. */
  const shortfalls = new LRUCache<string, { estimate: number; by: number }>({ max: 2000 });
  return (key, request, window) => {
    const estimate = estimateTokens(request);
    function refusal(kind: Complaint["kind"], tokens: number): Complaint {
      // These are the words by which agents know to compact their conversation.
      const message = `prompt is too long: ${tokens} tokens > ${window} maximum. This model's maximum context length is ${window} tokens.`;
      const quote = ` Its window is ${window} tokens. In Ollama, OLLAMA_CONTEXT_LENGTH or the model's num_ctx raises it.`;
      return { kind, status: 400, body: errorBody(message, "context_length_exceeded"), quote, ours: true };
    }
    return {
      before() {
        const last = shortfalls.get(key);
        const tokens = estimate + (last && last.estimate <= estimate ? last.by : 0);
        return tokens > window ? refusal("status", tokens) : undefined;
      },
      after(promptTokens) {
        const cut = promptTokens >= window;
        shortfalls.set(key, { estimate, by: Math.max(0, promptTokens + Number(cut) - estimate) });
        return cut ? refusal("event", window + 1) : undefined;
      },
    };
  };
}

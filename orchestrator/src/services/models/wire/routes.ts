import type { ModelFormat } from "@deskhand/protocol";

/** One of the routes that inference needs. */
export interface WireRoute {
  format: ModelFormat;
  /** It only measures a prompt, which costs nothing. */
  counts: boolean;
  /** Gemini names the model and the method in the path. The others do so in the body. */
  method?: string;
}

const fixed = new Map<string, WireRoute>([
  ["/v1/chat/completions", { format: "openai-chat", counts: false }],
  ["/v1/responses", { format: "openai-responses", counts: false }],
  ["/v1/messages", { format: "anthropic", counts: false }],
  ["/v1/messages/count_tokens", { format: "anthropic", counts: true }],
]);

const GEMINI = /^\/v1(?:alpha|beta)?\/models\/.+:(generateContent|streamGenerateContent|countTokens)$/;

export const ROUTE_NAMES = [
  ...fixed.keys(),
  "/v1beta/models/MODEL:generateContent, :streamGenerateContent and :countTokens",
].join(", ");

export function findRoute(url: string): WireRoute | undefined {
  const [path = ""] = url.split("?");
  const method = GEMINI.exec(path)?.[1];
  return method ? { format: "gemini", counts: method === "countTokens", method } : fixed.get(path);
}

/** Below a Gemini provider's address. */
export function geminiPath(model: string, method: string): string {
  const name = encodeURIComponent(model.replace(/^models\//, ""));
  return `/models/${name}:${method}${method === "streamGenerateContent" ? "?alt=sse" : ""}`;
}

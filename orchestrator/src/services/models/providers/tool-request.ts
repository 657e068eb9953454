import type { ModelFormat } from "@deskhand/protocol";
import * as z from "zod";
import { maybe } from "./asking/facts.ts";

export interface Reply {
  calledTool: boolean;
  /** It stopped at the limit of length. */
  cut: boolean;
}

/** One small request that a model can answer only with a tool, and how to read the reply. */
interface ToolRequest {
  body(model: string, tokens: number): object;
  reply: z.ZodType<Reply>;
}

const TEXT = 'Call the tool report_ready now, with the word "ready". Write nothing else.';
const name = "report_ready";
const description = "Reports that you are ready to work.";
const parameters = { type: "object", properties: { word: { type: "string" } }, required: ["word"] };
const messages = [{ role: "user", content: TEXT }];

const Reason = maybe(z.string());
const Typed = z.array(z.object({ type: Reason }));

// No tool is forced: agents force none, and some models refuse that while they think.
export const toolRequests: Record<ModelFormat, ToolRequest> = {
  anthropic: {
    body: (model, max_tokens) => ({
      model,
      max_tokens,
      messages,
      tools: [{ name, description, input_schema: parameters }],
    }),
    reply: z.object({ content: Typed, stop_reason: Reason }).transform(({ content, stop_reason }) => ({
      calledTool: content.some(({ type }) => type === "tool_use"),
      cut: stop_reason === "max_tokens",
    })),
  },
  "openai-responses": {
    body: (model, max_output_tokens) => ({
      model,
      max_output_tokens,
      store: false,
      input: messages,
      tools: [{ type: "function", name, description, parameters, strict: false }],
    }),
    reply: z
      .object({ output: Typed, status: Reason })
      .refine(({ status }) => status !== "failed")
      .transform(({ output, status }) => ({
        calledTool: output.some(({ type }) => type === "function_call"),
        cut: status === "incomplete",
      })),
  },
  "openai-chat": {
    body: (model, max_tokens) => ({
      model,
      max_tokens,
      messages,
      tools: [{ type: "function", function: { name, description, parameters } }],
    }),
    reply: z
      .object({
        choices: z
          .array(z.object({ message: z.object({ tool_calls: maybe(z.array(z.unknown())) }), finish_reason: Reason }))
          .min(1),
      })
      .transform(({ choices }) => ({
        calledTool: choices.some(({ message }) => message.tool_calls?.length),
        cut: choices.some(({ finish_reason }) => finish_reason === "length"),
      })),
  },
  gemini: {
    body: (_, maxOutputTokens) => ({
      contents: [{ role: "user", parts: [{ text: TEXT }] }],
      tools: [{ functionDeclarations: [{ name, description, parameters }] }],
      generationConfig: { maxOutputTokens },
    }),
    reply: z
      .object({
        candidates: z.array(
          z.object({ content: maybe(z.object({ parts: z.array(z.looseObject({})) })), finishReason: Reason }),
        ),
      })
      .transform(({ candidates }) => ({
        calledTool: candidates.some(({ content }) => content?.parts.some((part) => part.functionCall)),
        cut: candidates.some(({ finishReason }) => finishReason === "MAX_TOKENS"),
      })),
  },
};

import { randomUUID } from "node:crypto";
import * as z from "zod";
import type { ToolCall, Turn } from "../script/conversation.ts";
import { add, Content, countTokens, Parameters, type Said, type WireRequest } from "./format.ts";

const Message = z
  .object({
    role: z.enum(["system", "developer", "user", "assistant", "tool"]),
    content: Content,
    tool_call_id: z.string().default(""),
  })
  .transform(({ role, content: text, tool_call_id: callId }): Turn => {
    return role === "tool" ? { role: "result", callId, text } : { role: role === "developer" ? "system" : role, text };
  });

const Request = z.object({
  model: z.string(),
  messages: z.array(Message),
  tools: z.array(z.object({ function: z.object({ name: z.string(), parameters: Parameters }) })).nullish(),
  stream: z.boolean().nullish(),
});

export function readOpenaiChat(body: unknown): WireRequest {
  const { model, messages: turns, tools, stream } = Request.parse(body);
  const head = { id: `chatcmpl-${randomUUID()}`, created: Math.floor(Date.now() / 1000), model };
  const event = (fields: object) =>
    `data: ${JSON.stringify({ ...head, object: "chat.completion.chunk", ...fields })}\n\n`;
  const change = (delta: object, finish: string | null = null) =>
    event({ choices: [{ index: 0, delta, finish_reason: finish }] });
  const usage = (said: Said) => {
    const { input, output } = countTokens(turns, said);
    return { prompt_tokens: input, completion_tokens: output, total_tokens: input + output };
  };

  return {
    conversation: { turns, tools: tools?.map((tool) => tool.function) ?? [] },
    stream: stream === true,
    async *events(pieces) {
      let said: Said = { text: "" };
      yield change({ role: "assistant", content: "" });
      for await (const piece of pieces) {
        said = add(said, piece);
        if (piece.kind === "text") yield change({ content: piece.text });
        if (piece.kind === "call") yield change({ tool_calls: [{ index: 0, ...wireCall(piece.call) }] });
      }
      yield change({}, finishOf(said));
      yield event({ choices: [], usage: usage(said) });
      yield "data: [DONE]\n\n";
    },
    whole(said) {
      const message = {
        role: "assistant",
        content: said.text || null,
        tool_calls: said.call && [wireCall(said.call)],
      };
      const choices = [{ index: 0, message, finish_reason: finishOf(said) }];
      return { ...head, object: "chat.completion", choices, usage: usage(said) };
    },
  };
}

function wireCall({ id, name, input }: ToolCall): object {
  return { id, type: "function", function: { name, arguments: JSON.stringify(input) } };
}

function finishOf({ call, overlong }: Said): string {
  if (overlong) return "length";
  return call ? "tool_calls" : "stop";
}

import { randomUUID } from "node:crypto";
import * as z from "zod";
import type { Turn } from "../script/conversation.ts";
import { add, Content, countTokens, namedEvent, Parameters, type Said, type WireRequest } from "./format.ts";

const Block = z.object({ text: z.string().optional(), tool_use_id: z.string().optional(), content: Content });

const Message = z
  .object({ role: z.enum(["system", "user", "assistant"]), content: z.union([z.string(), z.array(Block)]) })
  .transform(({ role, content }): Turn[] => {
    if (typeof content === "string") return [{ role, text: content }];
    // Prompts in a row are merged into one message, so each block is a turn.
    return content.map(({ text = "", tool_use_id: callId, content: result }) =>
      callId ? { role: "result", callId, text: result } : { role, text },
    );
  });

const Request = z.object({
  model: z.string(),
  system: Content,
  messages: z.array(Message),
  tools: z.array(z.object({ name: z.string(), input_schema: Parameters })).default([]),
  stream: z.boolean().default(false),
});

export function readAnthropic(body: unknown): WireRequest {
  const { model, system, messages, tools, stream } = Request.parse(body);
  const turns: Turn[] = [{ role: "system", text: system }, ...messages.flat()];
  const id = `msg_${randomUUID()}`;
  function whole(said: Said) {
    const { input, output } = countTokens(turns, said);
    return {
      id,
      type: "message",
      role: "assistant",
      model,
      content: [said.text && { type: "text", text: said.text }, said.call && { type: "tool_use", ...said.call }].filter(
        Boolean,
      ),
      stop_reason: said.overlong ? "max_tokens" : said.call ? "tool_use" : "end_turn",
      stop_sequence: null,
      usage: { input_tokens: input, output_tokens: output },
    };
  }

  return {
    conversation: { turns, tools: tools.map(({ name, input_schema }) => ({ name, parameters: input_schema })) },
    stream,
    whole,
    async *events(pieces) {
      let said: Said = { text: "" };
      yield namedEvent("message_start", { message: { ...whole(said), stop_reason: null } });
      for await (const piece of pieces) {
        if (piece.kind === "text") {
          if (!said.text)
            yield namedEvent("content_block_start", { index: 0, content_block: { type: "text", text: "" } });
          yield namedEvent("content_block_delta", { index: 0, delta: { type: "text_delta", text: piece.text } });
        }
        said = add(said, piece);
      }
      if (said.text) yield namedEvent("content_block_stop", { index: 0 });
      if (said.call) {
        const index = said.text ? 1 : 0;
        const delta = { type: "input_json_delta", partial_json: JSON.stringify(said.call.input) };
        yield namedEvent("content_block_start", {
          index,
          content_block: { type: "tool_use", ...said.call, input: {} },
        });
        yield namedEvent("content_block_delta", { index, delta });
        yield namedEvent("content_block_stop", { index });
      }
      const { stop_reason, stop_sequence, usage } = whole(said);
      yield namedEvent("message_delta", { delta: { stop_reason, stop_sequence }, usage });
      yield namedEvent("message_stop", {});
    },
  };
}

import { randomUUID } from "node:crypto";
import * as z from "zod";
import type { ToolCall, Turn } from "../script/conversation.ts";
import { add, countTokens, Parameters, type Said, type WireRequest } from "./format.ts";

const Part = z.object({
  text: z.string().optional(),
  thoughtSignature: z.string().optional(),
  functionCall: z.object({}).optional(),
  functionResponse: z
    .object({ id: z.string().default(""), response: z.record(z.string(), z.unknown()).default({}) })
    .optional(),
});
const Message = z.object({ role: z.string().default("user"), parts: z.array(Part).default([]) });

const Declaration = z.object({ name: z.string(), parameters: Parameters, parametersJsonSchema: Parameters });

const Request = z.object({
  systemInstruction: Message.optional(),
  contents: z.array(Message),
  tools: z.array(z.object({ functionDeclarations: z.array(Declaration).default([]) })).default([]),
});
/** A request to count tokens may wrap the one that it measures. */
const Wrapped = z.object({ generateContentRequest: z.unknown() });

// Some clients drop or rewrite a call's id, but each must hand back its signature, so the id travels there too.
const SIGNED = "call:";
const sign = (id: string) => Buffer.from(SIGNED + id).toString("base64");
function signedId(signature = ""): string | undefined {
  const text = Buffer.from(signature, "base64").toString();
  return text.startsWith(SIGNED) ? text.slice(SIGNED.length) : undefined;
}

function readTurns(contents: z.infer<typeof Message>[]): Turn[] {
  const turns: Turn[] = [];
  let called: string | undefined;
  for (const { role, parts } of contents) {
    for (const { text, thoughtSignature, functionCall, functionResponse } of parts) {
      const last = turns.at(-1);
      if (functionResponse) {
        const { id, response } = functionResponse;
        const result = response.output ?? response.error ?? response.content ?? response;
        const told = typeof result === "string" ? result : JSON.stringify(result);
        turns.push({ role: "result", callId: called ?? id, text: told });
        called = undefined;
      } else if (functionCall) called = signedId(thoughtSignature);
      else if (role !== "model") turns.push({ role: "user", text: text ?? "" });
      // A client may keep each streamed piece as a part of its own.
      else if (last?.role === "assistant") last.text += text ?? "";
      else turns.push({ role: "assistant", text: text ?? "" });
    }
  }
  return turns;
}

const callPart = ({ id, name, input }: ToolCall) => ({
  functionCall: { id, name, args: input },
  thoughtSignature: sign(id),
});

const finishOf = ({ overlong }: Said) => (overlong ? "MAX_TOKENS" : "STOP");

export function readGemini(body: unknown, method?: string): WireRequest {
  const { systemInstruction, contents, tools } = Request.parse(
    Wrapped.safeParse(body).data?.generateContentRequest ?? body,
  );
  const system = systemInstruction?.parts.map((part) => part.text).join("\n") ?? "";
  const turns: Turn[] = [{ role: "system", text: system }, ...readTurns(contents)];
  const responseId = randomUUID();
  function reply(parts: unknown[], said: Said, finishReason?: string) {
    const { input, output } = countTokens(turns, said);
    return {
      candidates: [{ content: { role: "model", parts }, finishReason, index: 0 }],
      usageMetadata: { promptTokenCount: input, candidatesTokenCount: output, totalTokenCount: input + output },
      modelVersion: "scripted",
      responseId,
    };
  }
  const event = (chunk: object) => `data: ${JSON.stringify(chunk)}\r\n\r\n`;

  return {
    conversation: {
      turns,
      tools: tools
        .flatMap((tool) => tool.functionDeclarations)
        .map((tool) => ({ name: tool.name, parameters: [...tool.parameters, ...tool.parametersJsonSchema] })),
    },
    stream: method === "streamGenerateContent",
    whole: (said) =>
      reply([said.text && { text: said.text }, said.call && callPart(said.call)].filter(Boolean), said, finishOf(said)),
    async *events(pieces) {
      let said: Said = { text: "" };
      for await (const piece of pieces) {
        said = add(said, piece);
        if (piece.kind === "text") yield event(reply([{ text: piece.text }], said));
      }
      yield event(reply([said.call ? callPart(said.call) : { text: "" }], said, finishOf(said)));
    },
  };
}

import { randomUUID } from "node:crypto";
import * as z from "zod";
import type { ToolCall, Turn } from "../script/conversation.ts";
import { add, Content, countTokens, namedEvent, Parameters, type Said, type WireRequest } from "./format.ts";

const Inner = z.object({ type: z.string().optional(), name: z.string().default(""), parameters: Parameters });
const Tools = z
  .array(Inner.extend({ tools: z.array(Inner).optional() }))
  .nullish()
  .transform((tools) => tools ?? []);

const Item = z.object({
  type: z.string().optional(),
  role: z.enum(["system", "developer", "user", "assistant"]).default("assistant"),
  content: Content,
  call_id: z.string().default(""),
  output: Content,
  /** With its current models, Codex gives its tools as an item. */
  tools: Tools,
});

function turnOf({ type, role, content, call_id: callId, output }: z.infer<typeof Item>): Turn {
  if (type === "function_call_output" || type === "custom_tool_call_output")
    return { role: "result", callId, text: output };
  return { role: role === "developer" ? "system" : role, text: content };
}

const Request = z.object({
  model: z.string(),
  instructions: Content,
  input: z.union([z.string().transform((content) => [Item.parse({ role: "user", content })]), z.array(Item)]),
  tools: Tools,
  text: z.object({ format: z.object({ type: z.string() }).nullish() }).nullish(),
  stream: z.boolean().nullish(),
});

type Offered = z.infer<typeof Inner> & { wire: object };

/** A namespace holds tools of its own, and a call names both. `functions` is the one for tools that have none. */
function unpack(outer: z.infer<typeof Tools>[number]): Offered[] {
  const prefix = outer.name === "functions" ? "" : `${outer.name}__`;
  return (
    outer.tools?.map((tool) => ({
      ...tool,
      name: prefix + tool.name,
      wire: { namespace: outer.name, name: tool.name },
    })) ?? [{ ...outer, wire: { name: outer.name } }]
  );
}

export function readOpenaiResponses(body: unknown): WireRequest {
  const { model, instructions, input, tools, text, stream } = Request.parse(body);
  const turns: Turn[] = [{ role: "system", text: instructions }, ...input.map(turnOf)];
  // Codex asks for a title in JSON, with all its tools on offer.
  const offered =
    text?.format?.type === "json_schema" ? [] : [...tools, ...input.flatMap((item) => item.tools)].flatMap(unpack);
  const id = randomUUID();
  const head = { id: `resp_${id}`, object: "response", created_at: Math.floor(Date.now() / 1000), model };
  const part = (text: string) => ({ type: "output_text", text, annotations: [] });
  const message = { id: `msg_${id}`, type: "message", role: "assistant" };
  const textItem = (text: string) => ({ ...message, status: "completed", content: [part(text)] });
  const callItem = ({ id: call_id, name, input }: ToolCall) => {
    const tool = offered.find((one) => one.name === name);
    const common = { status: "completed", call_id, ...(tool?.wire ?? { name }) };
    // A custom tool takes one text, which a step gives as `input`.
    return tool?.type === "custom"
      ? { id: `ctc_${id}`, type: "custom_tool_call", ...common, input: `${input.input}` }
      : { id: `fc_${id}`, type: "function_call", ...common, arguments: JSON.stringify(input) };
  };
  function whole(said: Said) {
    const { input, output } = countTokens(turns, said);
    return {
      ...head,
      status: said.overlong ? "incomplete" : "completed",
      ...(said.overlong && { incomplete_details: { reason: "max_output_tokens" } }),
      output: [said.text && textItem(said.text), said.call && callItem(said.call)].filter(Boolean),
      usage: { input_tokens: input, output_tokens: output, total_tokens: input + output },
    };
  }

  return {
    conversation: { turns, tools: offered },
    stream: stream === true,
    whole,
    async *events(pieces) {
      let sequence = 0;
      const event = (type: string, fields: object) =>
        namedEvent(`response.${type}`, { sequence_number: sequence++, ...fields });
      const place = { item_id: message.id, output_index: 0, content_index: 0 };
      let said: Said = { text: "" };
      yield event("created", { response: { ...head, status: "in_progress", output: [] } });
      for await (const piece of pieces) {
        if (piece.kind === "text" && !said.text) {
          yield event("output_item.added", {
            output_index: 0,
            item: { ...message, status: "in_progress", content: [] },
          });
          yield event("content_part.added", { ...place, part: part("") });
        }
        if (piece.kind === "text") yield event("output_text.delta", { ...place, delta: piece.text });
        said = add(said, piece);
      }
      if (said.text) yield event("output_item.done", { output_index: 0, item: textItem(said.text) });
      if (said.call) {
        const [output_index, item] = [said.text ? 1 : 0, callItem(said.call)] as const;
        const [type, field, delta] =
          "input" in item
            ? ["custom_tool_call_input", "input", item.input]
            : ["function_call_arguments", "arguments", item.arguments];
        yield event("output_item.added", { output_index, item: { ...item, status: "in_progress", [field]: "" } });
        yield event(`${type}.delta`, { output_index, item_id: item.id, delta });
        yield event("output_item.done", { output_index, item });
      }
      const response = whole(said);
      yield event(response.status, { response });
    },
  };
}

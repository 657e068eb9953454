import * as z from "zod";
import type { Conversation, ToolCall, Turn } from "../script/conversation.ts";
import type { Piece } from "../script/perform.ts";

/** One request in one provider's wire format. */
export interface WireRequest {
  conversation: Conversation;
  stream: boolean;
  events(pieces: AsyncIterable<Piece>): AsyncIterable<string>;
  whole(said: Said): object;
}

/** Text, given as a string or as parts. Images and the like are left out. */
export const Content = z
  .union([z.string(), z.array(z.object({ text: z.string().optional() }))])
  .nullish()
  .transform((parts) => (Array.isArray(parts) ? parts.flatMap((part) => part.text ?? []).join("\n") : (parts ?? "")));

/** The names of a tool's arguments, out of its JSON schema. */
export const Parameters = z
  .object({ properties: z.record(z.string(), z.unknown()).optional() })
  .nullish()
  .transform((schema) => Object.keys(schema?.properties ?? {}));

/** All that a reply has held so far. */
export interface Said {
  text: string;
  call?: ToolCall;
  /** It stopped at its limit of length. */
  overlong?: boolean;
}

export function add(said: Said, piece: Piece): Said {
  if (piece.kind === "length") return { ...said, overlong: true };
  return piece.kind === "text" ? { ...said, text: said.text + piece.text } : { ...said, call: piece.call };
}

/** The scripted model has no tokenizer, so it counts four characters as one token. */
export function countTokens(turns: Turn[], { text, call }: Said): { input: number; output: number } {
  return {
    input: Math.ceil(turns.reduce((sum, turn) => sum + turn.text.length, 0) / 4),
    output: Math.ceil((text + (call ? JSON.stringify(call.input) : "")).length / 4),
  };
}

export function namedEvent(type: string, fields: object): string {
  return `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
}

/** What the scripted model sees and does, apart from any provider's wire format. */

export interface Tool {
  name: string;
  /** The names of its arguments. */
  parameters: string[];
}

export interface ToolCall {
  id: string;
  name: string;
  input: Record<string, unknown>;
}

export type Turn =
  { role: "system" | "user" | "assistant"; text: string } | { role: "result"; callId: string; text: string };

export interface Conversation {
  turns: Turn[];
  tools: Tool[];
  /** Says what pictures the request holds. */
  look?(): string;
}

/** A piece of a reply, streamed over `seconds`. */
export interface Speech {
  text: string;
  seconds: number;
}

export type Ending = { kind: "stop" | "cut" | "hang" | "length" } | { kind: "call"; call: ToolCall };

export interface Reply {
  kind: "reply";
  speech: Speech[];
  ending: Ending;
}

export type Move = Reply | { kind: "fail"; status: number };

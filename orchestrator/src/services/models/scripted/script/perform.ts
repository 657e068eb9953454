import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import type { Reply, Speech, ToolCall } from "./conversation.ts";

export type Piece = { kind: "text"; text: string } | { kind: "call"; call: ToolCall } | { kind: "length" };

const PIECES_PER_SECOND = 12;
const CUT_TEXT = "This reply stops half-w";

/** Plays a reply out in time. It throws where the reply is cut, and when `signal` aborts. */
export async function* perform({ speech, ending }: Reply, signal: AbortSignal): AsyncGenerator<Piece> {
  const parts = ending.kind === "cut" ? [...speech, { text: CUT_TEXT, seconds: 0 }] : speech;
  for (const [index, part] of parts.entries()) {
    if (index > 0) yield { kind: "text", text: "\n\n" };
    yield* speak(part, signal);
  }
  if (ending.kind === "call") yield ending;
  if (ending.kind === "length") yield { kind: "length" };
  if (ending.kind === "hang" && !signal.aborted) await once(signal, "abort");
  signal.throwIfAborted();
  if (ending.kind === "cut") throw new Error("The script cut the reply");
}

async function* speak({ text, seconds }: Speech, signal: AbortSignal): AsyncGenerator<Piece> {
  const letters = [...text];
  const count = Math.max(1, Math.min(letters.length, Math.ceil(seconds * PIECES_PER_SECOND)));
  const edge = (index: number) => Math.ceil((index * letters.length) / count);
  for (let index = 0; index < count; index++) {
    yield { kind: "text", text: letters.slice(edge(index), edge(index + 1)).join("") };
    if (seconds > 0) await delay((seconds * 1000) / count, undefined, { signal });
  }
}

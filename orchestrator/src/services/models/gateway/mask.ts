import { MASK } from "../providers/asking/complaint.ts";

/** Shorter keys are stand-ins such as "ollama", which a model may well write in earnest. */
const SHORTEST_KEY = 12;

/** Hides the key wherever the chunks divide it. It holds back only bytes that could begin the key. */
export async function* maskStream(chunks: AsyncIterable<Buffer>, key: string | null): AsyncGenerator<Buffer> {
  if (!key || key.length < SHORTEST_KEY) return yield* chunks;
  let held = "";
  for await (const chunk of chunks) {
    // Latin-1 keeps every byte as it is, and a key is ASCII.
    const parts = (held + chunk.toString("latin1")).split(key);
    const last = parts.at(-1) ?? "";
    held = last.slice(1 - key.length);
    while (!key.startsWith(held)) held = held.slice(1);
    const text = parts.join(MASK);
    if (text.length > held.length) yield Buffer.from(text.slice(0, text.length - held.length), "latin1");
  }
  if (held) yield Buffer.from(held, "latin1");
}

import { maskerOf, maskKey } from "../providers/asking/complaint.ts";
import type { Upstream } from "./upstream.ts";

/** An event that is longer than this is passed on in pieces. */
const MAX_HELD_BYTES = 1024 * 1024;
const UP_TO_LAST_EVENT_END = /^.*(\n\r?\n|\r\r)/s;
const AFTER_EVENT = /(?<=\n\r?\n|\r\r)/;
/** In a model's own words these quotation marks are escaped. */
const ERROR = /(?<!\\)"(error"(?!\s*:\s*null)|response\.failed")|^(event: ?)?error\b/m;

/** Masks what a provider echoes in a reply that it began with 200: the tokens anywhere, and every secret in an error. */
export function maskEchoes(
  body: AsyncIterable<Buffer>,
  { secrets, tokens }: Pick<Upstream, "secrets" | "tokens">,
): AsyncIterable<Buffer> {
  if (secrets.length === 0) return body;
  function mask(event: string): Buffer {
    const bytes = Buffer.from(event, "latin1");
    return ERROR.test(event) ? Buffer.from(maskKey(bytes.toString(), secrets)) : bytes;
  }
  async function* withErrorsMasked(): AsyncGenerator<Buffer> {
    for await (const events of wholeEvents(body)) yield Buffer.concat(events.split(AFTER_EVENT).map(mask));
  }
  return maskerOf(tokens).stream(withErrorsMasked());
}

/**
 * Divides a body only between events, since one may show that it is an error after it has said a secret. A reply that
 * is no stream is one event. The text is Latin-1, which keeps every byte as it is.
 */
async function* wholeEvents(body: AsyncIterable<Buffer>): AsyncGenerator<string> {
  let [held, tail] = ["", ""];
  for await (const chunk of body) {
    const text = chunk.toString("latin1");
    // The blank line may have begun in the chunk before.
    const end = (UP_TO_LAST_EVENT_END.exec(tail + text)?.[0].length ?? 0) - tail.length;
    const until = held.length + text.length > MAX_HELD_BYTES ? text.length : end;
    tail = (tail + text).slice(-2);
    if (until > 0) yield held + text.slice(0, until);
    held = until > 0 ? text.slice(until) : held + text;
  }
  if (held) yield held;
}

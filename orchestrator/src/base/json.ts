const [QUOTE, BACKSLASH, COMMA, BRACKET, BRACE] = Buffer.from('"\\,[{');

/**
 * Whether a JSON text holds more than about `most` values, told without building them.
 * Three bytes make an object of sixty, so a limit on bytes alone does not bound memory.
 */
export function hasMoreValues(json: Buffer, most: number): boolean {
  if (json.length <= most) return false;
  let values = 0;
  let inString = false;
  for (let at = 0; at < json.length && values <= most; at++) {
    const byte = json[at];
    if (byte === QUOTE) inString = !inString;
    else if (inString) at += byte === BACKSLASH ? 1 : 0;
    else if (byte === COMMA || byte === BRACKET || byte === BRACE) values++;
  }
  return values > most;
}

const MAX_VALUES = 500_000;

/** Undefined if it is not JSON, or holds more values than any real request to a model. */
export function parseJson(bytes: Buffer): unknown {
  if (hasMoreValues(bytes, MAX_VALUES)) return undefined;
  try {
    return JSON.parse(bytes.toString());
  } catch {
    return undefined;
  }
}

import { hasMoreValues } from "../json.ts";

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

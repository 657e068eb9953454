import { hasMoreValues } from "../json.ts";

const MAX_VALUES = 500_000;

/** The first `limit` bytes of a body, and whether that was all of it. The rest is not read. */
export async function readUpTo(body: AsyncIterable<Buffer>, limit: number): Promise<{ bytes: Buffer; whole: boolean }> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > limit) break;
  }
  return { bytes: Buffer.concat(chunks, Math.min(size, limit)), whole: size <= limit };
}

/** Undefined if it is not JSON, or holds more values than any real request to a model. */
export function parseJson(bytes: Buffer): unknown {
  if (hasMoreValues(bytes, MAX_VALUES)) return undefined;
  try {
    return JSON.parse(bytes.toString());
  } catch {
    return undefined;
  }
}

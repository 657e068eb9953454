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

/** A whole body. One of more than `limit` bytes throws, with `refusal`'s error if that is given. */
export async function readAll(body: AsyncIterable<Buffer>, limit: number, refusal?: () => Error): Promise<Buffer> {
  const { bytes, whole } = await readUpTo(body, limit);
  if (!whole) throw refusal?.() ?? new Error(`The message is larger than ${limit} bytes`);
  return bytes;
}

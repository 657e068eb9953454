/** A frame is its kind's place in a list (1 byte), a length (4 bytes, big-endian) and that many bytes. */
export const FRAME_HEADER_BYTES = 5;

export function frameOf<Kind>(kinds: readonly Kind[], kind: Kind, data: Buffer): Buffer {
  const header = Buffer.alloc(FRAME_HEADER_BYTES);
  header.writeUInt8(kinds.indexOf(kind));
  header.writeUInt32BE(data.length, 1);
  return Buffer.concat([header, data]);
}

/** Returns whether the source ended between two frames. */
export async function* splitFrames<Kind>(
  source: AsyncIterable<Buffer>,
  kinds: readonly Kind[],
  maxBytes: number,
  malformed: () => Error,
): AsyncGenerator<{ kind: Kind; data: Buffer }, boolean> {
  let held: Buffer[] = [];
  let heldBytes = 0;
  let wanted = FRAME_HEADER_BYTES;
  for await (const piece of source) {
    held.push(piece);
    heldBytes += piece.length;
    if (heldBytes < wanted) continue;
    let rest = held.length === 1 ? piece : Buffer.concat(held);
    for (wanted = FRAME_HEADER_BYTES; rest.length >= wanted; wanted = FRAME_HEADER_BYTES) {
      const kind = kinds[rest.readUInt8(0)];
      const length = rest.readUInt32BE(1);
      if (kind === undefined || length > maxBytes) throw malformed();
      wanted += length;
      if (rest.length < wanted) break;
      yield { kind, data: rest.subarray(FRAME_HEADER_BYTES, wanted) };
      rest = rest.subarray(wanted);
    }
    held = rest.length > 0 ? [rest] : [];
    heldBytes = rest.length;
  }
  return heldBytes === 0;
}

import fc from "fast-check";
import { expect, test } from "vitest";
import { createFrameReader, type Piece } from "./frames.ts";

function encode({ isError, bytes }: Piece) {
  const header = Buffer.from([isError ? 2 : 1, 0, 0, 0, 0, 0, 0, 0]);
  header.writeUInt32BE(bytes.length, 4);
  return Buffer.concat([header, bytes]);
}

const stream = (pieces: Piece[], isError: boolean) =>
  Buffer.concat(pieces.filter((piece) => piece.isError === isError).map((piece) => piece.bytes));

test("both streams come out whole, wherever the bytes are cut", () => {
  const frame = fc.record({ isError: fc.boolean(), bytes: fc.uint8Array().map((bytes) => Buffer.from(bytes)) });
  const property = fc.property(fc.array(frame), fc.integer({ min: 1, max: 40 }), (frames, size) => {
    const wire = Buffer.concat(frames.map(encode));
    const read = createFrameReader();
    const pieces: Piece[] = [];
    for (let at = 0; at < wire.length; at += size) pieces.push(...read(wire.subarray(at, at + size)));
    for (const isError of [false, true]) expect(stream(pieces, isError)).toEqual(stream(frames, isError));
  });
  fc.assert(property, { seed: 1 });
});

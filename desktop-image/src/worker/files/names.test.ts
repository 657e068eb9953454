import fc from "fast-check";
import { expect, test } from "vitest";
import { nameFrom, onDisk } from "./names.ts";

test("any bytes make a name that leads back to them", () => {
  const piece = fc.oneof(
    fc.uint8Array({ maxLength: 3 }),
    fc.constantFrom("\uFFFD", "E9", "é", "😀").map((text) => Buffer.from(text)),
  );
  const property = fc.property(fc.array(piece), (pieces) => {
    const bytes = Buffer.concat(pieces);
    expect(onDisk(nameFrom(bytes))).toEqual(bytes);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import fc from "fast-check";
import { expect, test } from "vitest";
import { maskStream } from "./mask.ts";

const KEY = "sk-sk-0123456789s";

test("the key is masked wherever the chunks divide it, and all else is unchanged", async () => {
  const pieces = fc.array(fc.constantFrom(KEY, "sk-", "s", KEY.slice(0, -1), KEY.slice(1), "é😀", "\n"));
  await fc.assert(
    fc.asyncProperty(pieces, fc.array(fc.nat(120)), async (parts, cuts) => {
      const bytes = Buffer.from(parts.join(""));
      const edges = [0, ...cuts.toSorted((a, b) => a - b)];
      const chunks = edges.map((start, index) => bytes.subarray(start, edges[index + 1]));
      expect(await text(maskStream(Readable.from(chunks), KEY))).toBe(parts.join("").replaceAll(KEY, "[key]"));
    }),
    { seed: 1, numRuns: 500 },
  );
});

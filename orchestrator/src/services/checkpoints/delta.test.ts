import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { applyDelta, deltaOf } from "./delta.ts";

/** The same bytes for the same seed, which nothing compresses. */
const noise = (seed: number, length: number) =>
  createHash("shake256", { outputLength: length }).update(String(seed)).digest();

const edit = fc.record({ at: fc.nat(), cut: fc.nat(3000), added: fc.uint8Array({ maxLength: 100 }) });

test("a few edits anywhere cost little more than what they add, and give the same bytes back", async () => {
  const property = fc.asyncProperty(
    fc.nat(),
    fc.nat(100_000),
    fc.array(edit, { maxLength: 6 }),
    async (seed, size, edits) => {
      const base = noise(seed, size + 1);
      let target = base;
      for (const { at, cut, added } of edits) {
        const place = at % (target.length + 1);
        target = Buffer.concat([target.subarray(0, place), added, target.subarray(place + cut)]);
      }
      const delta = await deltaOf(base, target);
      expect((await applyDelta(base, delta)).equals(target)).toBe(true);
      expect(delta.length).toBeLessThan(300 * (edits.length + 1));
    },
  );
  await fc.assert(property, { seed: 1 });
});

test("any bytes can be made of any others, however much they repeat", async () => {
  const runs = fc
    .array(fc.tuple(fc.nat(2), fc.nat(700)))
    .map((all) => Buffer.concat(all.map(([byte, length]) => Buffer.alloc(length, byte))));
  const property = fc.asyncProperty(runs, runs, async (base, target) => {
    expect((await applyDelta(base, await deltaOf(base, target))).equals(target)).toBe(true);
  });
  await fc.assert(property, { seed: 1 });
});

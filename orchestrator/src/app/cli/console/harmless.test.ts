import fc from "fast-check";
import { expect, test } from "vitest";
import { harmless, harmlessJson, oneLine } from "./harmless.ts";

const controls = fc.integer({ min: 0, max: 0xa0 }).map((code) => String.fromCharCode(code));
const text = fc.string({ unit: fc.oneof(controls, fc.constantFrom("\u001B[31m", "\u202E", "é", "😀")) });

test("colours are dropped, other escapes are shown, and plain text is left alone", () => {
  expect(harmless("\u001B[1;31mred\u001B[0m\r\n\t日本語")).toBe("red\n\t日本語");
  expect(harmless("\u001B]52;c;eA==\u0007 ok\rhidden")).toBe("\\u001b]52;c;eA==\\u0007 ok\\u000dhidden");
});

test("no text keeps a control character, and JSON still parses to the same", () => {
  fc.assert(
    fc.property(text, (any) => {
      expect(harmless(any).replace(/[\n\t]/g, "")).not.toMatch(/[\p{Cc}\u202E]/u);
      expect(oneLine(any)).not.toMatch(/\p{Cc}/u);
      expect(harmlessJson(any)).not.toMatch(/[\p{Cc}\u202E]/u);
      expect(JSON.parse(harmlessJson(any))).toBe(any);
    }),
    { seed: 7 },
  );
});

import { expect, test } from "vitest";
import { readKeys } from "./keys.ts";

test.each([
  [" Tab  enter\r\n", [["Tab"], ["Enter"]]],
  ["Ctrl+A", [["Control", "a"]]],
  ["shift+A down", [["Shift", "A"], ["ArrowDown"]]],
  ["Control++ + Space é", [["Control", "+"], ["+"], [" "], ["é"]]],
])("%j is read as people mean it", (typed, chords) => {
  expect(readKeys(typed)).toEqual(chords);
});

test("a word that is no key is refused, with the keys that there are", () => {
  expect(() => readKeys("Tab hello")).toThrow(/"hello" is not a key.*Enter/);
});

import { expect, test } from "vitest";
import { limitOf, readVariables, splitList } from "./fields.ts";

test("a list ignores blanks and repeats", () => {
  expect(splitList(" a.com\r\n\r\nb.com, a.com ", /[\s,]+/)).toEqual(["a.com", "b.com"]);
});

test("an empty limit is none", () => {
  expect([limitOf(" "), limitOf("3")]).toEqual([null, 3]);
});

test("a pasted .env becomes variables", () => {
  expect(readVariables("# db\r\nexport A=1 # one\nB=\"x # y\"\nC='$z'\nD=\nE=a=b#c\n")).toEqual([
    { name: "A", value: "1" },
    { name: "B", value: "x # y" },
    { name: "C", value: "$z" },
    { name: "D", value: "" },
    { name: "E", value: "a=b#c" },
  ]);
});

test("a paste that is not plainly a .env is left alone", () => {
  for (const text of ["API_KEY", 'A="two\nlines"', 'A="a\\nb"', "A=1\nprose"]) expect(readVariables(text)).toBeNull();
});

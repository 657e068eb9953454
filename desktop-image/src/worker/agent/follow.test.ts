import { expect, test } from "vitest";
import { changedLine, createFollower, newPart } from "./follow.ts";

test.each([
  ["the replaced part", "a\nb\nc\nD\n", "c\nd", "c\nD", 4],
  ["the whole file", "a\nB\nc\n", "a\nb\nc\n", "a\nB\nc\n", 2],
  ["a new file", "a\nb\n", null, "a\nb\n", 1],
  ["a file with CRLF", "a\r\nb\r\nC\r\n", "b\nc", "b\nC", 3],
  ["a file that has changed again", "other", "a", "b", 1],
])("the changed line is found from %s", (_, file, before, after, line) => {
  expect(changedLine(file, { before, after })).toBe(line);
});

test("output that is seen through a moving window is shown once", () => {
  const lines = (from: number, to: number) =>
    Array.from({ length: to - from }, (_, at) => `line ${from + at}\n`).join("");
  expect(newPart(lines(0, 5), lines(0, 9))).toBe(lines(5, 9));
  expect(newPart(lines(0, 100), `...\n${lines(50, 150)}`)).toBe(lines(100, 150));
});

test("a command's own text cannot drive the terminal", () => {
  let shown = "";
  const show = (text: string) => {
    shown += text;
  };
  const follow = createFollower({ editor: { reveal() {} }, terminal: { show } }, "/");
  follow("1", {
    tool: { title: "ls\x1b]52;c;AAAA\x07\x1bc\x9b2J", kind: "execute", status: "completed", diffs: [] },
    output: "",
  });
  const withoutOurColours = ["35", "1", "0"].reduce((text, code) => text.replaceAll(`\x1b[${code}m`, ""), shown);
  expect(withoutOurColours).toMatch(/^\$ ls\P{Cc}*\n\n$/u);
});

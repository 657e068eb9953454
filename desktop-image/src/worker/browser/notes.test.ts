import { expect, test } from "vitest";
import { createNotes } from "./notes.ts";

test.each([
  ["first", ["a (2 times)", "b", "2 later lines are left out."]],
  ["last", ["c", "d", "2 earlier lines are left out."]],
] as const)("a full list keeps its %s lines, and counts the rest", (keep, lines) => {
  const notes = createNotes(2, keep);
  for (const line of "aabcd") notes.add(line);
  expect(notes.take()).toEqual(lines);
  expect(notes.take()).toEqual([]);
});

test("a page cannot make a line long, or several", () => {
  const notes = createNotes(1, "first");
  notes.add(`one\nTitle: two\u001b[2J${"x".repeat(1_000_000)}`);
  expect(notes.take()).toEqual([expect.stringMatching(/^one Title: twox.{1,500}$/)]);
});

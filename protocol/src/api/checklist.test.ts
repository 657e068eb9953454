import { expect, test } from "vitest";
import { parseChecklist } from "./checklist.ts";

test("counts open, started and done items in any list style, whatever the line endings", () => {
  const text = "\uFEFF- [x] One\r\n  * [X] Two\r\n1. [~] Three \r\n2) [~] Four\r+ [ ] Five\n[ ] Six\n- [ ]";
  expect(parseChecklist(text)).toEqual({ done: 2, total: 7, current: "Three" });
});

test("links and prose are not items", () => {
  expect(parseChecklist("- [x](./x.md)\nUse [ ] for open\n- [y] no")).toEqual({ done: 0, total: 0, current: null });
});

test("items in code fences are examples", () => {
  const text = ["````md", "```", "- [x] no", "```", "````", "```inline```", "- [ ] yes", "~~~", "- [~] no"].join("\n");
  expect(parseChecklist(text)).toEqual({ done: 0, total: 1, current: null });
});

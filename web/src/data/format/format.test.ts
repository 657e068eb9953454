import { expect, test } from "vitest";
import { formatBytes } from "./format.ts";
import { plainOutput } from "./terminal.ts";

test("sizes are short", () => {
  expect([0, 900, 1536, 412 * 2 ** 20, 3 * 2 ** 30].map(formatBytes)).toEqual([
    "0 B",
    "900 B",
    "1.5 KB",
    "412 MB",
    "3.0 GB",
  ]);
});

test("output loses its colours and the earlier states of a progress bar", () => {
  expect(plainOutput("\x1b]0;title\x07\x1b[1;32mok\x1b[0m\r\n10%\r50%\r100%\n")).toBe("ok\n100%");
});

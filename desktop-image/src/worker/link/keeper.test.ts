import { PassThrough } from "node:stream";
import { MAX_SENTENCE } from "@deskhand/protocol/link";
import { expect, test } from "vitest";
import { createKeeper } from "./keeper.ts";

test("a notice or a reason that is too long is cut, not dropped", async () => {
  const written = [];
  const stream = Object.assign(new PassThrough(), { respond() {}, write: (line) => written.push(JSON.parse(line)) });
  const keeper = createKeeper();
  void keeper.serveEvents(stream);
  const long = `first\0 ${"x".repeat(3 * MAX_SENTENCE)}`;
  keeper.emit({ type: "notice", level: "warning", text: long });
  keeper.emit({ type: "start_failed", reason: long });

  await expect.poll(() => written.map(({ type }) => type)).toEqual(["notice", "start_failed"]);
  for (const kept of [written[0].text, written[1].reason]) {
    expect(kept).toMatch(/^first\uFFFD x/);
    expect(kept.length).toBeLessThanOrEqual(MAX_SENTENCE);
  }
});

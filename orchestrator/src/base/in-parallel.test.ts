import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { inParallel } from "./in-parallel.ts";

test("after a failure nothing more starts, and what was under way has ended", async () => {
  const ended: number[] = [];
  const work = async (item: number) => {
    await setImmediate();
    if (item === 0) throw new Error("refused");
    ended.push(item);
  };
  await expect(inParallel([0, 1, 2, 3, 4, 5, 6], work)).rejects.toThrow("refused");
  expect(ended).toEqual([1, 2, 3]);
});

import { expect, test } from "vitest";
import { sweepSandboxes } from "./sweep.ts";

test("a stray that cannot be removed is reported, and the rest of the sweep still happens", async () => {
  const done = [];
  const sweeping = sweepSandboxes({
    list: async () => ["stuck", "stray", "owned"].map((id) => ({ id, running: true })),
    owners: async () => new Map([["owned", "task"]]),
    async remove(id) {
      if (id === "stuck") throw new Error("The volume is in use");
      done.push(`removed ${id}`);
    },
    wake: (taskId) => done.push(`woke ${taskId}`),
  });
  await expect(sweeping).rejects.toThrow("in use");
  expect(done).toEqual(["removed stray", "woke task"]);
});

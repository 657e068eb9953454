import { setImmediate as nextTick } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { createLog } from "../../base/log.ts";
import { lanes } from "./lanes.ts";

test("a send that ends while the due times are read is not begun again by its old time", async () => {
  let finish = () => {};
  const send = vi.fn(() => new Promise<void>((resolve) => (finish = resolve)));
  async function waiting() {
    finish();
    await nextTick();
    return [{ id: "chat", dueAt: new Date(0) }];
  }
  const wake = vi.fn();
  const job = lanes({ jobs: { wake }, log: createLog("silent") }, { name: "test", waiting, send });
  await job.run("");
  await job.run("");
  expect([send.mock.calls.length, wake.mock.calls.length]).toEqual([1, 1]);
});

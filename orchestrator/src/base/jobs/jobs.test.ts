import { afterAll, expect, onTestFinished, test } from "vitest";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { createDb } from "../db/db.ts";
import { createBus } from "../events/bus.ts";
import { runJobs } from "./testing/run.ts";

const database = await createTestDatabase();
afterAll(() => database.close());
const rig = { db: createDb(database.pool), bus: createBus() };
const wakesOn = (change) => change.type === "task" && change.taskId;

test("a key is worked on by one run at a time, and a wake-up during a run is not lost", async () => {
  const runs = [];
  const run = (key) => new Promise((finish) => runs.push({ key, finish }));
  onTestFinished((await runJobs(rig, { name: "keyed", wakesOn, run })).close);
  const wake = (taskId) => rig.bus.publish({ type: "task", taskId });
  const keys = () => runs.map(({ key }) => key);

  wake("a");
  await expect.poll(keys).toEqual(["a"]);
  for (const key of ["a", "a", "b"]) wake(key);
  await expect.poll(keys).toEqual(["a", "b"]);
  runs[0].finish();
  await expect.poll(() => keys().slice(0, 3)).toEqual(["a", "b", "a"]);
});

test("a job runs again when it fails, when it asks to, and on its schedule, and not before", async () => {
  const counts = { failing: 0, eager: 0, often: 0, hourly: 0 };
  const job = (name, rest, answer = (_count) => undefined) => ({
    name,
    ...rest,
    run: async () => answer(++counts[name]),
  });
  const failOnce = (count) => (count === 1 ? Promise.reject(new Error("Not yet")) : undefined);
  const { close: stop } = await runJobs(
    rig,
    job("hourly", { everyMs: 3_600_000 }),
    job("failing", { atStart: true }, failOnce),
    job("eager", { atStart: true }, (count) => (count < 3 ? 1 : undefined)),
    job("often", { everyMs: 50 }),
  );
  onTestFinished(stop);
  await expect
    .poll(() => ({ ...counts, often: counts.often > 2 }))
    .toEqual({ failing: 2, eager: 3, often: true, hourly: 0 });
});

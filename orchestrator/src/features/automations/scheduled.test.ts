import { expect, test } from "vitest";
import { createJobs } from "../../base/jobs/jobs.ts";
import { createLog } from "../../base/log.ts";
import { createRunner } from "./runner.ts";
import { createWorld } from "./testing/world.ts";

const [HOUR, DAY] = [3_600_000, 86_400_000];

test.each([
  ["skips", "2027-03-26T12:00Z", ["2027-03-27T01:30", "2027-03-28T01:00", "2027-03-29T00:30"]],
  ["repeats", "2027-10-29T12:00Z", ["2027-10-30T00:30", "2027-10-31T00:30", "2027-11-01T01:30"]],
])("02:30 in Berlin makes one task each night, also when daylight saving %s it", async (_, start, expected) => {
  const world = await createWorld(start);
  const nightly = await world.add({ cron: "30 2 * * *", timezone: "Europe/Berlin" });
  for (const end = world.clock.time + 3 * DAY; world.clock.time < end; world.clock.time += HOUR / 2) {
    await nightly.step();
    await nightly.finish("nothing");
  }
  const runs = await nightly.runs();
  expect(runs.map(({ createdAt }) => createdAt.slice(0, 16))).toEqual(expected);
  const tasks = await world.views.list({ limit: 100 });
  expect(tasks.map(({ id }) => id).reverse()).toEqual(runs.map(({ task }) => task?.id));
});

test("after a day of downtime, the jobs make one task for an hourly schedule, which then goes on", async () => {
  const world = await createWorld("2027-01-04T12:10Z");
  const hourly = await world.add({ cron: "0 * * * *" });
  world.clock.time += DAY;
  const { host, port, user, database } = world.db.$client.options;
  const jobs = createJobs({ database: { host, port, user, database }, bus: world.bus, log: createLog("warn") });
  await jobs.start(createRunner({ ...world.needs, jobs }).jobs);
  try {
    await expect.poll(hourly.states).toEqual(["working"]);
    expect((await hourly.row()).nextAt).toEqual(new Date("2027-01-05T13:00Z"));
    await world.play((await hourly.runs())[0]?.task?.id ?? "", "nothing");
    await expect.poll(hourly.states).toEqual(["quiet"]);
  } finally {
    await jobs.close();
  }
  world.clock.time += HOUR;
  await hourly.step();
  expect(await hourly.states()).toEqual(["quiet", "working"]);
  expect(await world.views.list({ limit: 100 })).toHaveLength(2);
});

test("while a run is in review the schedule's times are listed as skipped, and a delivery still starts", async () => {
  const world = await createWorld();
  const nightly = await world.add({ cron: "0 3 * * *" });
  async function nextNight(): Promise<void> {
    world.clock.time += DAY;
    await nightly.step();
  }
  await nextNight();
  const first = await nightly.finish("work");
  await nextNight();
  await nextNight();
  await nightly.deliver("alert");
  await nightly.step();
  expect(await nightly.runs()).toMatchObject([
    { state: "review" },
    { state: "skipped", times: 2, reason: "An earlier run was still in review.", task: null },
    { state: "working", trigger: "address" },
  ]);

  await world.workflow.merged(first);
  await nextNight();
  expect(await nightly.states()).toEqual(["finished", "skipped", "working", "waiting"]);
});

test("the times of a pause, and those before a change of schedule, make no run", async () => {
  const { editing, clock, ada, add } = await createWorld();
  const nightly = await add({ cron: "0 3 * * *" });
  await editing.pause(nightly.id, ada);
  clock.time += 3 * DAY;
  await nightly.step();
  await editing.resume(nightly.id, ada);
  await editing.update(nightly.id, { cron: "0 11 * * *" }, ada);
  await nightly.step();
  expect([await nightly.runs(), (await nightly.row()).nextAt]).toEqual([[], new Date("2027-01-08T11:00Z")]);
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { checkCron, checkZone, describeCron, dueRun, nextRun, nextRuns } from "./schedule.ts";

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const after = (cron: string, timezone: string, from: string, count: number) =>
  nextRuns({ cron, timezone }, new Date(from), count).map((at) => at.toISOString().slice(0, 16));

test("a time that the clocks skip runs as they jump, and one that they repeat runs the first time", () => {
  expect(after("30 2 * * *", "America/New_York", "2027-03-13T12:00Z", 2)).toEqual([
    "2027-03-14T07:00",
    "2027-03-15T06:30",
  ]);
  expect(after("30 1 * * *", "America/New_York", "2027-11-06T12:00Z", 2)).toEqual([
    "2027-11-07T05:30",
    "2027-11-08T06:30",
  ]);
  expect(after("*/30 * * * *", "Europe/Berlin", "2027-10-30T23:45Z", 3)).toEqual([
    "2027-10-31T00:00",
    "2027-10-31T00:30",
    "2027-10-31T02:00",
  ]);
});

/** Changes of an hour each way, one at midnight, and one of half an hour. */
const change = fc.constantFrom<[string, string]>(
  ["America/New_York", "2027-03-14T07:00Z"],
  ["America/New_York", "2027-11-07T06:00Z"],
  ["Europe/Berlin", "2027-03-28T01:00Z"],
  ["Europe/Berlin", "2027-10-31T01:00Z"],
  ["America/Havana", "2027-03-14T05:00Z"],
  ["America/Havana", "2027-11-07T05:00Z"],
  ["Australia/Lord_Howe", "2027-04-03T15:00Z"],
  ["Australia/Lord_Howe", "2027-10-02T15:30Z"],
);
const minute = fc.constantFrom(0, 15, 30, 59);
const gaps = fc.array(fc.oneof(fc.nat(90 * MINUTE), fc.nat(2 * DAY)), { maxLength: 12 });

test("a daily time runs once on each of the zone's days, wherever it is asked from", () => {
  const once = fc.property(change, minute, fc.nat(4), fc.nat(4 * HOUR), ([timezone, at], minute, hour, offset) => {
    const schedule = { cron: `${minute} ${hour} * * *`, timezone };
    const times = nextRuns(schedule, new Date(Date.parse(at) - 2 * DAY), 5);
    const days = times.map((time) => Date.parse(time.toLocaleDateString("sv-SE", { timeZone: timezone })) / DAY);
    expect(days.map((day) => day - (days[0] ?? 0))).toEqual([0, 1, 2, 3, 4]);
    const from = new Date(Date.parse(at) - 2 * HOUR + offset);
    expect(nextRun(schedule, from)).toEqual(times.find((time) => time > from));
  });
  fc.assert(once, { seed: 7, numRuns: 150 });
});

test("a look makes one run if any time has passed since the last look, and otherwise none", () => {
  const hours = fc.constantFrom("2", "1,2,3", "*/6");
  const looks = fc.property(change, minute, hours, gaps, ([timezone, at], minute, hour, gaps) => {
    const schedule = { cron: `${minute} ${hour} * * *`, timezone };
    let now = new Date(Date.parse(at) - 3 * HOUR);
    let nextAt = nextRun(schedule, now);
    for (const gap of gaps) {
      const coming = nextRuns(schedule, now, 2);
      now = new Date(now.getTime() + gap);
      const passed = coming.filter((time) => time <= now);
      const due = dueRun(schedule, nextAt, now);
      expect(due && [due.at, due.missed]).toEqual(passed[0] ? [passed[0], passed.length > 1] : null);
      nextAt = due?.next ?? nextAt;
      expect(dueRun(schedule, nextAt, now)).toBeNull();
    }
  });
  fc.assert(looks, { seed: 7, numRuns: 60 });
});

test.each([
  ["every night", /five fields .* and has 2/],
  ["0 0 3 * * *", /and has 6/],
  ["@secondly", /five fields/],
  ["61 3 * * *", /Its minute cannot be "61". Give 0 to 59/],
  ["*/0 3 * * *", /Its minute cannot be/],
  ["H 3 * * *", /Its minute cannot be "H"/],
  ["0 24 * * *", /Its hour cannot be "24"/],
  ["0 3 * * FUN", /Its day of the week cannot be "FUN"/],
  ["0 3 30 2 *", /would never run/],
  ["0 3 31 2,4 *", /would never run/],
])("the schedule %s is refused with its cause", (cron, cause) => {
  expect(() => checkCron(cron)).toThrow(cause);
});

test.each(["@daily", "@hourly", "@annually", "0  3 * * mon-THU", "0 3 29 2 *", "0 3 L * *", "0 9 * * 1#2"])(
  "the schedule %s is taken",
  (cron) => {
    checkCron(cron);
    expect(describeCron(cron)).not.toBe("");
    expect(after(cron, "Asia/Kolkata", "2027-01-01T00:00Z", 5)).toHaveLength(5);
  },
);

test("a zone that does not exist is refused", () => {
  expect(() => checkZone("Europe/Berln")).toThrow('"Europe/Berln" is not a time zone');
});

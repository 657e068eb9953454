import { CronExpressionParser } from "cron-parser";
import cronstrue from "cronstrue";
import { DAY_MS, MINUTE_MS } from "../../base/durations.ts";
import { UserError } from "../../base/errors.ts";

export interface Schedule {
  cron: string;
  timezone: string;
}

const NICKNAME = /^@(hourly|daily|weekly|monthly|yearly|annually)$/;
const FIELDS = [
  ["minute", "0 to 59"],
  ["hour", "0 to 23"],
  ["day of the month", "1 to 31, or L for the last"],
  ["month", "1 to 12, or JAN to DEC"],
  ["day of the week", "0 to 7, or SUN to SAT"],
];

/** What a zone's clocks show at an instant, as the instant at which those of UTC show the same. */
function wallClockOf(timeZone: string): (instant: number) => number {
  const format = new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short", timeStyle: "medium" });
  return (instant) => Date.parse(`${format.format(instant).replace(" ", "T")}Z`);
}

/** When the clocks first show this time or a later one: as they jump over it, or the first time that they pass it. */
function firstShown(wall: number, shown: (instant: number) => number): number {
  const offsets = [wall - DAY_MS, wall + DAY_MS].map((near) => shown(near) - near);
  let instant = wall - Math.max(...offsets);
  while (shown(instant) < wall) instant += MINUTE_MS;
  return instant;
}

/** The parser is kept in UTC: across a change of the clocks, its own answers depend on where it is asked from. */
function* timesAfter({ cron, timezone }: Schedule, after: Date): Generator<Date, never> {
  const shown = wallClockOf(timezone);
  const walls = CronExpressionParser.parse(cron, { tz: "UTC", currentDate: new Date(shown(after.getTime())) });
  for (let last = after.getTime(); ; ) {
    const instant = firstShown(walls.next().getTime(), shown);
    if (instant > last) yield new Date(instant);
    last = Math.max(last, instant);
  }
}

export const nextRun = (schedule: Schedule, after: Date): Date => timesAfter(schedule, after).next().value;

export function nextRuns(schedule: Schedule, after: Date, count = 5): Date[] {
  const times = timesAfter(schedule, after);
  return Array.from({ length: count }, () => times.next().value);
}

/** The one run that is due, however many times have passed since `nextAt`, and the time after it. */
export function dueRun(schedule: Schedule, nextAt: Date, now: Date): { at: Date; missed: boolean; next: Date } | null {
  if (nextAt > now) return null;
  return { at: nextAt, missed: nextRun(schedule, nextAt) <= now, next: nextRun(schedule, now) };
}

export const describeCron = (cron: string): string => cronstrue.toString(cron, { use24HourTimeFormat: true });

export function checkZone(timezone: string): void {
  try {
    wallClockOf(timezone);
  } catch {
    const message = `${JSON.stringify(timezone)} is not a time zone. Give a name such as Europe/Berlin, or UTC.`;
    throw new UserError("bad_timezone", message);
  }
}

function isReadable(cron: string): boolean {
  try {
    CronExpressionParser.parse(cron, { tz: "UTC" }).next();
    // H stands for a value that the parser picks anew each time.
    return describeCron(cron) !== "" && !/\bH\b/.test(cron);
  } catch {
    return false;
  }
}

function faultOf(cron: string): string | null {
  if (NICKNAME.test(cron)) return null;
  const given = cron.split(/\s+/);
  if (given.length !== FIELDS.length) {
    const names = FIELDS.map(([name]) => name).join(", ");
    return `It needs five fields (${names}), and has ${given.length}. "0 3 * * *" is each day at 03:00.`;
  }
  if (isReadable(cron)) return null;
  for (const [place, [name, allowed]] of FIELDS.entries()) {
    if (isReadable(given.map((field, index) => (index === place ? field : "*")).join(" "))) continue;
    return `Its ${name} cannot be ${JSON.stringify(given[place])}. Give ${allowed}, a list, a range or *.`;
  }
  return "It would never run, because none of its months has that day.";
}

export function checkCron(cron: string): void {
  const fault = faultOf(cron);
  if (fault) throw new UserError("bad_schedule", `The schedule ${JSON.stringify(cron)} is refused. ${fault}`);
}

import fc from "fast-check";
import { expect, test } from "vitest";
import { askedWaitMs, createOutages } from "./outages.ts";

const PATIENCE = 600_000;

test("however many requests fail, and whatever is asked, the tries last for the patience and no longer", () => {
  const asked = fc.option(fc.integer({ min: 0, max: 90_000 }), { nil: undefined });
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 16 }), fc.array(asked, { minLength: 1 }), (together, waits) => {
      let now = 0;
      const outageOf = createOutages(PATIENCE, () => now);
      const requests = Array.from({ length: together }, () => outageOf("task"));
      for (let round = 0; ; round++) {
        const wait = waits[round % waits.length];
        const failures = requests.map((request) => request.fail(wait));
        if (failures.some(({ givenUp }) => givenUp)) {
          expect(now + (wait ?? 0)).toBeGreaterThanOrEqual(PATIENCE);
          expect(now).toBeLessThanOrEqual(PATIENCE + 1000);
          return;
        }
        expect(requests[0].msToWait()).toBeGreaterThanOrEqual(Math.max(1000, wait ?? 0));
        now += requests[0].msToWait();
      }
    }),
    { seed: 1, numRuns: 100 },
  );
});

test("the waits double up to half a minute, and requests that fail together count once", () => {
  let now = 0;
  const outageOf = createOutages(PATIENCE, () => now);
  const waits = Array.from({ length: 6 }, () => {
    outageOf("task").fail(undefined);
    outageOf("task").fail(undefined);
    const wait = outageOf("task").msToWait();
    now += wait;
    return wait / 1000;
  });
  expect(waits).toEqual([2, 4, 8, 16, 30, 30]);
});

test("a request that always fails is given up, though others succeed, and a quiet minute clears that", () => {
  let now = 0;
  const outageOf = createOutages(PATIENCE, () => now);
  const doomed = outageOf("task");
  for (; !doomed.fail(undefined).givenUp; now += 30_000) outageOf("task").succeed();
  expect([now, outageOf("task").isHopeless(), outageOf("other").isHopeless()]).toEqual([PATIENCE, true, false]);
  now += 62_000;
  expect(outageOf("task").isHopeless()).toBe(false);
});

test("a parallel failure does not undo giving up on a wait of a day", () => {
  const outageOf = createOutages(PATIENCE, () => 0);
  const [first, second] = [outageOf("task"), outageOf("task")];
  expect(first.fail(86_400_000).givenUp).toBe(true);
  expect(second.fail(undefined)).toMatchObject({ givenUp: true, notBefore: 86_400_000 });
  expect(second.isHopeless()).toBe(true);
});

test.each([
  ["7", "", 7000],
  ["Thu, 01 Jan 1970 00:00:20 GMT", "", 20_000],
  [undefined, '{"error":{"details":[{"retryDelay": "36s"}]}}', 36_000],
  [undefined, "Please try again in 1m2.5s.", 62_500],
  [undefined, "Please try again in 250ms.", 250],
  ["soon", "Try again in a while", undefined],
  ["99999999999999999999", "", 86_400_000],
])("Retry-After %j with %j asks for %j ms", (retryAfter, body, ms) => {
  expect(askedWaitMs({ kind: "status", status: 429, quote: "", retryAfter, body }, 0)).toBe(ms);
});

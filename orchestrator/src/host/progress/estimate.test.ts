import fc from "fast-check";
import { expect, test } from "vitest";
import { secondsLeft } from "./estimate.js";

const later = [
  { phase: 2, usual: 200 },
  { phase: 2, usual: 50 },
  { phase: 3, usual: 10 },
];
const afterFirst = (took: number) => secondsLeft([{ phase: 1, usual: 20, started: 0, ended: took }, ...later], took);

test("steps side by side count once, at the pace of those before", () => {
  expect([afterFirst(20), afterFirst(60), afterFirst(10)]).toEqual([210, 420, 157.5]);
});

test("a step that found its work done says nothing of the pace", () => {
  expect(afterFirst(1)).toBe(210);
});

test("a step that is slow, but no slower than those before, does not make the machine look faster", () => {
  const steps = [
    { phase: 1, usual: 20, started: 0, ended: 100 },
    { phase: 2, usual: 200, started: 100 },
  ];
  expect(secondsLeft(steps, 350)).toBe(350);
});

test("there is time left for as long as a step runs, and a late step never brings the end nearer", () => {
  const seconds = fc.integer({ min: 1, max: 5000 });
  const property = fc.property(seconds, seconds, seconds, (usual, spent, more) => {
    const left = (now: number) => secondsLeft([{ phase: 1, usual, started: 0 }], now);
    expect(left(spent)).toBeGreaterThan(0);
    expect(spent + more + left(spent + more)).toBeGreaterThanOrEqual(spent + left(spent));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

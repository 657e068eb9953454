import type { Segment } from "@deskhand/protocol";
import fc from "fast-check";
import { expect, test } from "vitest";
import { frameAt, nextRun } from "./footage.ts";
import { scaleOf } from "./scale.ts";

const anyStretches = fc
  .array(fc.tuple(fc.nat(1e9), fc.integer({ min: 1000, max: 1e7 })), { minLength: 1, maxLength: 200 })
  .map((pairs) => {
    let at = 1.8e12;
    return pairs.map(([gap, length]) => {
      at += gap + length;
      return { from: at - length, to: at };
    });
  });

test("however long the gaps, work has most of the bar, and each moment of it has its own place", () => {
  const property = fc.property(anyStretches, (stretches) => {
    const { placeOf, timeAt, from, to } = scaleOf(stretches);
    expect([placeOf(0), placeOf(from), placeOf(to), timeAt(-1), timeAt(2)]).toEqual([0, 0, 1, from, to]);
    expect(stretches.reduce((sum, one) => sum + placeOf(one.to) - placeOf(one.from), 0)).toBeGreaterThan(0.86);
    for (const one of stretches) expect(timeAt(placeOf(one.from + 500))).toBe(one.from + 500);
  });
  fc.assert(property, { seed: 1 });
});

test("a step leaves out the gaps, and stops at the ends", () => {
  const { step } = scaleOf([
    { from: 1000, to: 9000 },
    { from: 500_000, to: 510_000 },
  ]);
  expect([step(7000, 5000), step(503_000, -5000), step(90_000, 1000)]).toEqual([503_000, 7000, 501_000]);
  expect([step(2000, -5000), step(509_000, 5000)]).toEqual([1000, 510_000]);
});

const segment = (id: string, start: number, durationMs: number, more: Partial<Segment> = {}): Segment => {
  return { id, startedAt: new Date(start).toISOString(), durationMs, stills: [], pausedAfter: false, ...more };
};

test("a moment that was not recorded has the nearest frame, and says why", () => {
  const all = [segment("a", 10_000, 5000), segment("b", 60_000, 5000, { pausedAfter: true }), segment("c", 90_000, 9)];
  const found = [0, 9500, 12_000, 20_000, 55_000, 70_000].map((at) => frameAt(all, at));
  expect(found.map((frame) => [frame?.segment.id, frame?.offsetMs, frame?.gap])).toEqual([
    ["a", 0, "other"],
    ["a", 0, null],
    ["a", 2000, null],
    ["a", 5000, "other"],
    ["b", 0, "other"],
    ["b", 5000, "control"],
  ]);
  expect(frameAt([], 0)).toBeNull();
});

function played(segments: Segment[], speed: number) {
  const runs = [];
  for (let run = nextRun(segments, 0, speed); run; ) {
    runs.push([run.segment.id, run.offsetMs, run.untilMs]);
    run = nextRun(segments, Date.parse(run.segment.startedAt) + run.untilMs, speed);
  }
  return runs;
}

test("playing skips gaps, and the still stretches that would be noticed at its speed", () => {
  const segments = [
    segment("a", 0, 30_000, { stills: [{ fromMs: 5000, toMs: 15_000 }] }),
    segment("b", 30_000, 120_000, { stills: [{ fromMs: 0, toMs: 120_000 }] }),
    segment("c", 900_000, 4000),
  ];
  expect(played(segments, 1)).toEqual([
    ["a", 0, 5700],
    ["a", 15_000, 30_000],
    ["c", 0, 4000],
  ]);
  expect(played(segments, 16)).toEqual([
    ["a", 0, 30_000],
    ["c", 0, 4000],
  ]);
});

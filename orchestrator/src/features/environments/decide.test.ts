import { EnvironmentSource } from "@deskhand/protocol";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { Built } from "../../services/environments/tables.ts";
import { BLANK, decide, type Standing } from "./decide.ts";

const [MINUTE, DAY] = [60_000, 86_400_000];
const inputs = { place: "p", script: "s", dependencies: "d", settings: "t", image: "i" };
const recipe = { source: "setup", script: "make", inputs, key: "k" } as const;
const built: Built = { id: "a", bytes: 1, checksum: 0, at: 0, source: "setup", inputs, replaces: null };
const isBuilt = (row: Partial<Standing>, now: number) =>
  decide({ ...BLANK, script: "s", ...row }, recipe, now)?.wantedBy === "deskhand";

test("it is rebuilt daily, but only if a task has used it since", () => {
  expect(isBuilt({ built, usedAt: new Date(MINUTE) }, DAY - MINUTE)).toBe(false);
  expect(isBuilt({ built, usedAt: new Date(MINUTE) }, DAY + MINUTE)).toBe(true);
  expect(isBuilt({ built, usedAt: new Date(0) }, 5 * DAY)).toBe(false);
});

test("a failed build is tried again after a task, with ever longer pauses of up to a day", () => {
  const after = (count: number, ms: number) =>
    isBuilt({ failure: { at: 0, reason: "", key: "k", count }, usedAt: new Date(ms) }, 9 * DAY);
  expect([after(1, MINUTE), after(1, 6 * MINUTE), after(2, 6 * MINUTE)]).toEqual([false, true, false]);
  expect([after(900, DAY - MINUTE), after(900, DAY + MINUTE)]).toEqual([false, true]);
});

test("whatever the row and the recipe, one edit settles it, and the end of a build asks for no other", () => {
  const word = fc.constantFrom("a", "b");
  const time = fc.integer({ min: 0, max: 3 * DAY });
  const source = fc.constantFrom(...EnvironmentSource.options);
  const anyInputs = fc.record({ place: word, script: word, dependencies: word, settings: word, image: word });
  const rows = fc.record({
    built: fc.option(fc.record({ at: time, source, inputs: anyInputs }).map((some) => ({ ...built, ...some }))),
    failure: fc.option(fc.record({ at: time, reason: word, key: word, count: fc.integer({ min: 1, max: 9 }) })),
    wantedBy: fc.constantFrom(null, "person", "deskhand"),
    usedAt: fc.option(time.map((ms) => new Date(ms))),
    script: fc.option(word),
  });
  const now = 3 * DAY;
  fc.assert(
    fc.property(rows, source, anyInputs, word, (row, source, inputs, key) => {
      const wanted = { source, inputs, key, script: source === "setup" || source === "startup" ? "make" : null };
      const edited = { ...row, ...decide(row, wanted, now) };
      expect(decide(edited, wanted, now)).toBeNull();
      if (!edited.wantedBy) return;
      expect(source).not.toBe("none");
      const good = { built: { ...built, at: now, source, inputs }, failure: null };
      const bad = { failure: { at: now, reason: "", key, count: 1 } };
      for (const end of [good, bad]) expect(decide({ ...edited, ...end, wantedBy: null }, wanted, 99 * DAY)).toBeNull();
    }),
    { seed: 15, numRuns: 2000 },
  );
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { bestColumns, grown, snugSize, sum } from "../wall/grid.ts";
import { commandFor } from "../wall/keys.ts";
import { queryOf, readQuery } from "./address.ts";
import { changed, EMPTY, layoutOf, MAX_PANELS, shownIn, VIEWS } from "./layout.ts";

const seeded = { seed: 5, numRuns: 300 };
const id = fc.constantFrom("a", "b", "c", "min");
const shares = fc.array(fc.integer({ min: 40, max: 400 }), { maxLength: 4 });
const change = fc.oneof(
  fc.record({ do: fc.constant("add"), ids: fc.array(id) }),
  fc.record({ do: fc.constantFrom("remove", "minimize", "restore", "maximize"), id }),
  fc.record({ do: fc.constantFrom("show", "show-all"), id, view: fc.constantFrom(...VIEWS) }),
  fc.record({ do: fc.constant("move"), id, to: id }),
  fc.record({ do: fc.constant("columns"), columns: fc.constantFrom(null, 1, 4) }),
  fc.record({ do: fc.constant("resize"), widths: shares, heights: shares }),
);

test("any layout comes back from its URL, with each task once and a maximized one shown", () => {
  fc.assert(
    fc.property(fc.array(change, { size: "medium" }), (changes) => {
      const layout = changes.reduce(changed, EMPTY);
      expect(readQuery(queryOf(layout))).toEqual(layout);
      expect(new Set(layout.panels.map(({ id }) => id)).size).toBe(layout.panels.length);
      if (layout.maximized) expect(shownIn(layout)).toHaveLength(1);
    }),
    seeded,
  );
});

test("a mangled link keeps what makes sense", () => {
  expect(readQuery("?other=1")).toBeNull();
  expect(readQuery("?panels=a:bogus,,a,../x,b&columns=99&widths=1,x&heights=-1")).toEqual(layoutOf(["a", "b"]));
  expect(readQuery(`panels=${[...Array(500).keys()]}`)?.panels).toHaveLength(MAX_PANELS);
});

test("the grid fits the window, and is square for four and nine", () => {
  const room = { width: 1196, height: 832 };
  expect([1, 4, 9].map((count) => bestColumns(room, count))).toEqual([1, 2, 3]);
  for (let count = 1; count <= MAX_PANELS; count++) {
    const { width, height } = snugSize(room, count, bestColumns(room, count));
    expect(Math.max(width / room.width, height / room.height)).toBeCloseTo(1);
  }
});

test("resizing keeps the total, and leaves every track usable", () => {
  fc.assert(
    fc.property(shares, fc.nat(4), fc.integer({ min: -900, max: 900 }), (before, index, amount) => {
      const after = grown(before, index, amount);
      expect(sum(after)).toBe(sum(before));
      expect(Math.min(...after)).toBeGreaterThanOrEqual(40);
    }),
    seeded,
  );
});

test("arrows walk the grid, a removed panel hands on the focus, and letters are no commands", () => {
  const grid = { shown: layoutOf(["a", "b", "c"]).panels, maximized: false, widths: [100, 100], heights: [100, 100] };
  const press = (key: string, on: string) =>
    commandFor({ key, code: `Key${key.toUpperCase()}`, shiftKey: false, altKey: false }, on, grid);
  expect([press("ArrowDown", "a"), press("ArrowUp", "a")]).toEqual([{ focus: "c" }, { focus: "a" }]);
  expect(press("Delete", "c")).toEqual({ change: { do: "remove", id: "c" }, focus: "b" });
  expect([..."abcdefghijklmnopqrstuvwxyz"].filter((letter) => press(letter, "a"))).toEqual([]);
});

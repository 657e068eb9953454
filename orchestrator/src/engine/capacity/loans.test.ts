import { expect, test } from "vitest";
import { type Borrower, createLoans } from "./loans.ts";

function rig() {
  const loans = createLoans();
  const gone: string[] = [];
  const lend = (name: string, borrower: Borrower, places: number) =>
    loans.lend(borrower, places, () => gone.push(name));
  return { loans, gone, lend };
}

test("a builder takes a spare's place, but neither takes a builder's", () => {
  const { gone, lend } = rig();
  expect(lend("spare", "spare", 1)).not.toBeNull();
  expect(lend("second spare", "spare", 1)).toBeNull();
  const builder = lend("builder", "builder", 1);
  expect(gone).toEqual(["spare"]);
  expect([lend("late spare", "spare", 1), lend("late builder", "builder", 1)]).toEqual([null, null]);
  builder?.release();
  expect(lend("last spare", "spare", 1)).not.toBeNull();
  expect(gone).toEqual(["spare"]);
});

test("tasks get the places of spares first, the newest first, and each borrower is told once", () => {
  const { loans, gone, lend } = rig();
  lend("old spare", "spare", 3);
  lend("new spare", "spare", 3);
  lend("builder", "builder", 3);
  for (const places of [3, 2, 2, 1, 0, -1]) loans.keepWithin(places);
  expect(gone).toEqual(["new spare", "old spare", "builder"]);
});

import { expect, test } from "vitest";
import { waitsOnlyForDeleted } from "./awaited.ts";

test("a blocked task is offered a start once no cancelled task can be what blocks it", () => {
  const offered = (...waitsFor: string[]) =>
    waitsOnlyForDeleted({ waitsFor }, [
      { id: "live", stage: "planning" },
      { id: "off", stage: "cancelled" },
    ]);
  expect([offered(), offered("live")]).toEqual([true, true]);
  expect([offered("live", "off"), offered("unloaded")]).toEqual([false, false]);
});

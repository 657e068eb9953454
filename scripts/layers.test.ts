import { expect, test } from "vitest";
import { faultsOf } from "./layers.ts";

const check = (sources: Record<string, string>) => faultsOf(new Map(Object.entries(sources)));
const importing = (path: string) => `import type { Thing } from "${path}";`;

test("a layer may import any below it, and none above", () => {
  expect(check({ "orchestrator/src/api/tasks/a.ts": importing("../../base/ids.ts") })).toEqual([]);
  expect(check({ "orchestrator/src/base/ids.ts": importing("../api/tasks/a.ts") })).toEqual([
    "orchestrator/src/base/ids.ts imports orchestrator/src/api/tasks/a.ts, which is not in a layer below it.",
  ]);
});

test("the keeper and the worker share code only through shared", () => {
  expect(check({ "desktop-image/src/keeper/a.ts": 'await import("../worker/b.ts");' })).toHaveLength(1);
  expect(check({ "desktop-image/src/worker/b.ts": 'export * from "../keeper/a.ts";' })).toHaveLength(1);
});

test("a file outside the layers is named", () => {
  expect(check({ "web/src/utils/a.ts": "", "orchestrator/src/loose.ts": "" })).toHaveLength(2);
});

test("a cycle of folders is found where no two files form one, with each of its steps", () => {
  const [fault, ...others] = check({
    "web/src/features/a/one.ts": importing("../b/deep/one.ts"),
    "web/src/features/b/two.ts": importing("../c/one.ts"),
    "web/src/features/c/two.ts": importing("../a/two.ts"),
  });
  expect(others).toEqual([]);
  expect(fault?.split("\n")).toHaveLength(4);
});

test("a folder and one inside it may not import each other", () => {
  const inward = { "protocol/src/index.ts": importing("./link/calls.ts") };
  expect(check(inward)).toEqual([]);
  expect(check({ ...inward, "protocol/src/link/lines.ts": importing("../text.ts") })).toHaveLength(1);
});

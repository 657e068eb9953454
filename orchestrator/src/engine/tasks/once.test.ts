import { afterAll, expect, test } from "vitest";
import { createDb } from "../../base/db/db.ts";
import { DESKHAND } from "../../base/events/facts.ts";
import { createComparisons } from "../../features/comparisons/comparisons.ts";
import { createFork } from "../../features/comparisons/fork.ts";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { createRig } from "../../work/tasks/testing/rig.ts";
import { createOnce } from "./once.ts";

const database = await createTestDatabase();
const rig = createRig(createDb(database.pool));
const once = createOnce(rig.db, rig.views);
afterAll(() => database.close());

const input = { prompt: "Fix the totals", skipPlan: true, start: true, waitsFor: [] };
const add = (projectId: string, key?: string, more = {}, server = once) =>
  server.task(projectId, DESKHAND, key, (creationKey) =>
    rig.workflow.create(projectId, { ...input, ...more }, { creationKey }),
  );
const numbersIn = async (projectId: string) =>
  (await rig.views.list({ projectId, limit: 10 })).map(({ number }) => number).reverse();

test("one key makes one task, whether it comes twice at once or again after a restart", async () => {
  const projectId = await rig.addProject();
  const [first, second] = await Promise.all([add(projectId, "k"), add(projectId, "k")]);
  const third = await add(projectId, "k", {}, createOnce(rig.db, rig.views));
  expect([second.id, third.id]).toEqual([first.id, first.id]);
  expect(await numbersIn(projectId)).toEqual([1]);
});

test("another key, no key, or the same key in another project makes another task", async () => {
  const [projectId, other] = [await rig.addProject(), await rig.addProject()];
  for (const key of ["a", "b", undefined, undefined]) await add(projectId, key);
  await add(other, "a");
  expect([await numbersIn(projectId), await numbersIn(other)]).toEqual([[1, 2, 3, 4], [1]]);
});

test("a refused request does not use up its key", async () => {
  const projectId = await rig.addProject();
  await expect(add(projectId, "k", { agent: "nobody" })).rejects.toThrow("no agent");
  expect(await add(projectId, "k")).toMatchObject({ number: 1 });
});

test("one key makes one comparison, and one fork", async () => {
  const projectId = await rig.addProject();
  const comparison = { prompt: "Sort it", skipPlan: true, variants: [{}, {}] };
  const compare = () =>
    once.tasks("comparison", DESKHAND, "k", (creationKey) =>
      createComparisons(rig).start(projectId, comparison, undefined, { creationKey }),
    );
  const [first, second] = await Promise.all([compare(), compare()]);
  expect(second).toEqual(first);

  const checkpoints = {
    copy: async () => {},
    rewrite: async () => {},
    storeOf: () => ({ latest: async () => ({ omitted: [] }) }),
  };
  const fork = createFork({ ...rig, checkpoints, plans: { read: async () => ({ files: [] }) } });
  await Promise.all([1, 2].map(() => once.task("fork", DESKHAND, "k", (key) => fork(first[0].id, {}, undefined, key))));
  expect(await numbersIn(projectId)).toEqual([1, 2, 3]);
});

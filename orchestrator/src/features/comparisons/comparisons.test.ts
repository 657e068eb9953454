import { afterAll, expect, test } from "vitest";
import { variantsOf } from "../../app/cli/commands/task-compare.ts";
import { createDb } from "../../base/db/db.ts";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { createRig } from "../../work/tasks/testing/rig.ts";
import { createComparisons } from "./comparisons.ts";
import { createFork } from "./fork.ts";
import { handOver } from "./hand-over.ts";

const database = await createTestDatabase();
const rig = createRig(createDb(database.pool));
const comparisons = createComparisons(rig);
afterAll(() => database.close());

const compare = (projectId, variants, shared = {}) =>
  comparisons.start(projectId, { prompt: "Sort it", skipPlan: true, waitsFor: [], variants, ...shared });

test("each approach has its own branch and label, and keeping one cancels only the others", async () => {
  const projectId = await rig.addProject();
  const bystander = await rig.add(projectId);
  const [a, b, c] = await compare(projectId, [{ hint: "By name" }, { provider: "scripted" }, {}]);
  expect([a, b, c].map(({ stage, branch, comparison }) => [stage, branch, comparison.label])).toEqual([
    ["implementing", "feature/000002-sort-it-a", "A: By name"],
    ["implementing", "feature/000003-sort-it-b", "B: scripted"],
    ["implementing", "feature/000004-sort-it-c", "C: Sort it"],
  ]);
  const { kept, cancelled } = await comparisons.keep(b.id);
  expect(kept).toMatchObject({ stage: "implementing", comparison: null });
  expect(cancelled).toMatchObject([a, c].map(({ id }) => ({ id, stage: "cancelled" })));
  expect((await rig.workflow.show(bystander.id)).stage).toBe("planning");
  await expect(comparisons.keep(bystander.id)).rejects.toThrow("compared with no other");
});

test("every approach has the comparison's base, and waits for what it waits for", async () => {
  const projectId = await rig.addProject();
  const { id } = await rig.add(projectId);
  const waiting = { stage: "backlog", base: "release", waitsFor: [id] };
  expect(await compare(projectId, [{}, {}], { base: "release", waitsFor: [id] })).toMatchObject([waiting, waiting]);
});

test("one refused approach starts none", async () => {
  const projectId = await rig.addProject();
  await expect(compare(projectId, [{}, { agent: "nobody" }])).rejects.toThrow("no agent");
  expect(await rig.views.list({ projectId, limit: 10 })).toEqual([]);
});

test("two people who keep different approaches at once leave one standing", async () => {
  const tasks = await compare(await rig.addProject(), [{}, {}]);
  await Promise.allSettled(tasks.map(({ id }) => comparisons.keep(id)));
  const stages = (await rig.views.some(tasks.map(({ id }) => id))).map(({ stage }) => stage);
  expect(stages.sort()).toEqual(["cancelled", "implementing"]);
});

test("a fork has its source's base, and not the project's", async () => {
  const source = await rig.add(await rig.addProject(), { base: "release" });
  const checkpoints = {
    copy: async () => {},
    rewrite: async () => {},
    storeOf: () => ({ latest: async () => ({ omitted: [] }) }),
  };
  const fork = createFork({ ...rig, checkpoints, plans: { read: async () => ({ files: [] }) } });
  expect(await fork(source.id, {})).toMatchObject({ stage: "planning", base: "release" });
});

test("the command line pairs its options up, and refuses uneven ones", () => {
  expect(variantsOf({ hint: ["x", ""], model: ["m"] })).toEqual([{ hint: "x", model: "m" }, { model: "m" }]);
  expect(() => variantsOf({ hint: ["x"] })).toThrow("at least twice");
  expect(() => variantsOf({ hint: ["x", "y", "z"], model: ["m", "n"] })).toThrow("3 approaches and 2 of --model");
});

test("a checkpoint that is handed over names the source's branch nowhere, even in mid-rebase", async () => {
  // A file's one chunk is its own text.
  const contents = {
    read: async ({ chunks }) => Buffer.from(chunks[0]),
    write: async (data) => ({ size: data.length, chunks: [`${data}`] }),
  };
  const file = (path, text) => ({ kind: "file", path, mode: 0o644, content: { size: text.length, chunks: [text] } });
  const savedOn = (branch, pushed) => ({
    name: "shop",
    branch,
    pushed,
    refs: [
      { name: `refs/heads/${branch}`, commit: "c" },
      { name: "refs/stash", commit: "s" },
    ],
    gitFiles: [
      file("config", `[branch "${branch}"]\n\tmerge = refs/heads/${branch}\n`),
      file("rebase-merge/head-name", `refs/heads/${branch}\n`),
    ],
  });
  const manifest = {
    repositories: [savedOn("f/1", "c")],
    plan: { base: "p", files: [file("design.md", "old"), file("notes", "n")] },
  };
  expect(
    await handOver(manifest, { from: "f/1", to: "f/2", plan: [{ name: "design.md", text: "edited" }] }, contents),
  ).toEqual({
    repositories: [savedOn("f/2", null)],
    plan: { base: null, files: [file("notes", "n"), file("design.md", "edited")] },
  });
});

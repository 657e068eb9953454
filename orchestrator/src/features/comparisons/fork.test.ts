import { expect, onTestFinished, test } from "vitest";
import { createDb } from "../../base/db/db.ts";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { manifestOf, savedRepository } from "../../services/checkpoints/testing/world.ts";
import { createRig } from "../../work/tasks/testing/rig.ts";
import { openEntries } from "../../work/threads/entries.ts";
import { createFork } from "./fork.ts";

test("while a fork waits for storage its project goes on, and its checkpoint ends up naming its own branch", async () => {
  const database = await createTestDatabase();
  onTestFinished(database.close);
  const rig = createRig(createDb(database.pool));
  const source = await rig.add(await rig.addProject());
  const onBranch = (branch) =>
    savedRepository("shop", { branch, refs: [{ name: `refs/heads/${branch}`, commit: "c" }] });
  let saved = manifestOf({ repositories: [onBranch(source.branch)] });
  let meanwhile: Promise<unknown> | undefined;
  const checkpoints = {
    copy: async () => {},
    storeOf: () => ({ latest: async () => saved }),
    // Storage answers only once another task has been added, which needs the project's lock.
    async rewrite(_id, change) {
      meanwhile ??= rig.add(source.projectId);
      await meanwhile;
      saved = await change(saved);
    },
  };
  const fork = await createFork({ ...rig, checkpoints, plans: { read: async () => ({ files: [] }) } })(source.id, {});

  expect([await meanwhile, fork]).toMatchObject([{ number: 2 }, { number: 3, stage: "planning" }]);
  expect(saved.repositories).toEqual([onBranch(fork.branch)]);
});

test("a fork is told which of its source's files it lacks", async () => {
  const database = await createTestDatabase();
  onTestFinished(database.close);
  const rig = createRig(createDb(database.pool));
  const source = await rig.add(await rig.addProject());
  const saved = manifestOf({ omitted: [Buffer.from("scratch/vidéo.mp4").toString("latin1")] });
  const checkpoints = { copy: async () => {}, rewrite: async () => {}, storeOf: () => ({ latest: async () => saved }) };
  const fork = await createFork({ ...rig, checkpoints, plans: { read: async () => ({ files: [] }) } })(source.id, {});

  const texts = (await openEntries(rig.db, fork.id)).map(({ text }) => text);
  expect(texts).toContainEqual(expect.stringContaining("no checkpoint holds them: ~/scratch/vidéo.mp4."));
});

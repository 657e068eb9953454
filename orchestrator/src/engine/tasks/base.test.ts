import { eq } from "drizzle-orm";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createWorld, type World } from "../../services/checkpoints/testing/world.ts";
import { pinnedRepositories } from "../../work/tasks/repositories.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { createRig } from "../../work/tasks/testing/rig.ts";

let world: World;
let rig: ReturnType<typeof createRig>;
beforeAll(async () => {
  world = await createWorld();
  rig = createRig(world.db, world.git);
});
afterAll(() => world.close());

test("a task has the base that it chose, even one just pushed, whatever the project chooses later", async () => {
  const project = await world.addProject({ app: "seq 9 > a", lib: "seq 9 > a" });
  await project.unseen("app", "git push -q origin main:release/été main:next");
  const task = await rig.add(project.id, { base: "refs/heads/release/été", start: false });
  await project.setBase("app", "next");
  expect(await rig.workflow.start(task.id)).toMatchObject({ stage: "planning", base: "release/été" });
  expect(await pinnedRepositories(world.db, task.id)).toMatchObject([
    { name: "app", baseBranch: "release/été", primary: true },
    { name: "lib", baseBranch: "main", primary: false },
  ]);
});

test("a base that cannot be had is refused by name, and no task is made", async () => {
  const project = await world.addProject({ app: "seq 9 > a" });
  const other = await project.addTask();
  await project.unseen("app", `git push -q origin main:${other.branch} main:helix-specs main:release/1`);
  for (const base of ["nope", "release", "main~0", "--all", "a\0b"]) {
    const message = `app has no branch ${JSON.stringify(base)}. It has: main, release/1.`;
    await expect(rig.add(project.id, { base })).rejects.toMatchObject({ code: "branch_not_found", message });
  }
  await expect(rig.add(project.id, { base: "helix-specs" })).rejects.toThrow("holds the plans");
  await rig.workflow.cancel(other.id);
  await expect(rig.add(project.id, { base: other.branch })).rejects.toThrow(
    `${other.branch} belongs to #1, which was cancelled`,
  );
  expect(await world.db.$count(tasks, eq(tasks.projectId, project.id))).toBe(1);

  const [bare, empty] = [await world.addProject({}), await world.addProject({ app: "" })];
  await expect(rig.add(bare.id, { base: "main" })).rejects.toThrow("has no repository");
  await expect(rig.add(empty.id, { base: "dev" })).rejects.toThrow('app has no branch "dev". It is empty.');
  expect((await rig.add(empty.id, { base: "main" })).base).toBe("main");
});

test("a base that is deleted is lost only to a task that has not begun from it", async () => {
  const project = await world.addProject({ app: "seq 9 > a" });
  await project.outside("app", "git push -q origin main:release");
  await project.setBase("app", "release");
  const [begun, waiting] = [await project.addTask(), await project.addTask()];
  await begun.work("app", "true");
  const [repository] = await pinnedRepositories(world.db, begun.id);
  const lost = () => Promise.all([begun, waiting].map(({ branch }) => world.git.hasLostBase(repository, branch)));
  expect(await lost()).toEqual([false, false]);
  await project.outside("app", "git push -q origin :release");
  expect(await lost()).toEqual([false, true]);
});

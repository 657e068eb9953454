import { eq } from "drizzle-orm";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createTransact } from "../../base/events/transact.ts";
import { createWorld, type World } from "../../services/checkpoints/testing/world.ts";
import { repositories } from "../../work/projects/tables.ts";
import { createPlans } from "../plans/plans.ts";
import { dropUnused, markRemoved } from "../projects/editing/removal.ts";
import { COMMIT, startReview } from "./testing/review.ts";

let world: World;
beforeAll(async () => {
  world = await createWorld();
});
afterAll(() => world.close());

const filesOn = (branch: string) => `git ls-tree --name-only ${branch}`;

test("a task merges into the branch that it started from, and says which", async () => {
  const { project, task, changes, listed, notices } = await startReview(world);
  await project.outside("app", `git push -q origin main:release; echo new > new; ${COMMIT}`);
  await task.work("app", `git pull -q origin main; echo mine > mine; ${COMMIT}`);
  await project.setBase("app", "release");
  expect(await listed()).toMatchObject({ baseBranch: "main", files: [{ path: "mine" }] });
  expect(await changes.merge(task.id, { method: "merge" })).toMatchObject({ stage: "done", base: "main" });
  expect(await project.upstream("app", filesOn("main"))).toBe("a\nmine\nnew");
  expect(await project.upstream("app", filesOn("release"))).toBe("a");
  expect(await notices()).toContain("Merged into main.");
});

test("what a force-push removed from a task's base stays out, though the project has another base by then", async () => {
  const { project, task, changes, paths } = await startReview(world, { app: "seq 9 > a; echo key > secret" });
  await task.work("app", `echo mine > mine; ${COMMIT}`);
  await project.outside("app", "git push -q origin main:release");
  await project.setBase("app", "release");
  await project.outside("app", "git rm -q secret; git commit -q --amend -m Clean; git push -qf origin main");
  expect(await paths()).toEqual(["mine"]);
  await changes.merge(task.id, { method: "merge" });
  expect(await project.upstream("app", filesOn("main"))).toBe("a\nmine");
});

test("what another base branch once held is not taken for part of a task's base", async () => {
  const { project, task, paths } = await startReview(world);
  await project.outside("app", `git switch -qc release; echo fix > fix; ${COMMIT}`);
  await project.setBase("app", "release");
  await task.work("app", `git pull -q origin release; echo mine > mine; ${COMMIT}`);
  await project.outside("app", "git push -qf origin main:release");
  expect(await paths()).toEqual(["fix", "mine"]);
});

test("a task whose base branch is gone is refused by name, and lands nowhere else", async () => {
  const { project, task, changes, paths } = await startReview(world);
  await task.work("app", `echo mine > mine; ${COMMIT}`);
  await project.upstream("app", "git branch -m main trunk");
  await project.setBase("app", "trunk");
  await expect(changes.merge(task.id, { method: "merge" })).rejects.toThrow("app no longer has a branch main");
  expect([await paths(), await project.upstream("app", filesOn("trunk"))]).toEqual([["mine"], "a"]);
});

test("a finished task keeps its plan and diff when its repository is no longer primary, or is removed", async () => {
  const { project, task, changes, workflow, diff } = await startReview(world, { app: "seq 9 > a", lib: "seq 9 > a" });
  const plans = createPlans({ ...world, transact: createTransact(world.db, world.bus), workflow });
  const plan = await plans.edit(task.id, { file: "design.md", text: "The design", seen: null });
  await task.work("app", `echo mine > mine; ${COMMIT}`);
  await changes.merge(task.id, { method: "squash" });
  const kept = async () => [await plans.read(task.id), await diff()];
  const before = [plan, expect.stringContaining("+mine")];

  const [app, lib] = project.repositories;
  await world.db.update(repositories).set({ primary: false }).where(eq(repositories.id, app.id));
  await world.db.update(repositories).set({ primary: true }).where(eq(repositories.id, lib.id));
  expect(await kept()).toEqual(before);
  await markRemoved(world.db, [app.id]);
  await dropUnused(world.db, world.git);
  expect(await kept()).toEqual(before);
  const edit = plans.edit(task.id, { file: "design.md", text: "Other", seen: plan.commit });
  await expect(edit).rejects.toThrow("app was removed from the project");
});

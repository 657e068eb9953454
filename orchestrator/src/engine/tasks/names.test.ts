import { readFile, symlink } from "node:fs/promises";
import { join } from "node:path";
import type { ProjectSettings } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import { afterAll, beforeAll, expect, test } from "vitest";
import { newId } from "../../base/ids.ts";
import { installation } from "../../base/installation/tables.ts";
import { createWorld } from "../../services/checkpoints/testing/world.ts";
import { makeUpstream } from "../../services/git/testing/upstream.ts";
import { projects, repositories } from "../../work/projects/tables.ts";
import { markOf } from "../../work/tasks/naming.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { createRig } from "../../work/tasks/testing/rig.ts";

async function install() {
  const world = await createWorld();
  const { db, git } = world;
  const rig = createRig(db, git);
  await db.insert(installation).values({ id: newId() });
  async function addProject(address: string, settings: Partial<ProjectSettings> = {}) {
    const id = newId();
    await db.insert(projects).values({ id, name: id, settings });
    const attached = await git.attach({ id, url: address });
    await db.insert(repositories).values({ id, projectId: id, name: "shop", primary: true, ...attached });
    return { id, mark: markOf(id), add: async () => findTask(db, (await rig.add(id, { start: false })).id) };
  }
  return { ...world, rig, addProject };
}

let here: Awaited<ReturnType<typeof install>>;
let there: typeof here;
beforeAll(async () => {
  [here, there] = [await install(), await install()];
});
afterAll(() => Promise.all([here.close(), there.close()]));

const newUpstream = () => makeUpstream(join(here.folder, `${newId()}.git`));
const PLAIN = { branch: "feature/000001-fix-the-totals", planFolder: "design/tasks/000001_fix-the-totals" };

test("two projects on one repository have their own names, however it is spelt, and the first has the plain ones", async () => {
  const { path } = await newUpstream();
  await symlink(path, `${path}-alias`);
  const [first, second] = [await here.addProject(path), await here.addProject(`file://${path}-alias/`)];
  expect(await first.add()).toMatchObject(PLAIN);
  expect(await second.add()).toMatchObject({
    branch: `${PLAIN.branch}-${second.mark}`,
    planFolder: `${PLAIN.planFolder}-${second.mark}`,
  });
  expect((await first.add()).branch).toBe("feature/000002-fix-the-totals");
});

test("two installations that add the same task at the same moment have their own names", async () => {
  const upstream = await newUpstream();
  const both = [await here.addProject(upstream.path), await there.addProject(upstream.path)];
  const made = await Promise.all([...both, ...both].map((project) => project.add()));
  expect(new Set(made.flatMap(({ branch, planFolder }) => [branch, planFolder])).size).toBe(8);
  expect(made.filter(({ branch }) => branch?.endsWith("-totals"))).toHaveLength(2);
  expect(await upstream.git("log", "--all", "--format=%s")).toBe("Begin");
});

test("a deleted project's plain names pass to the next one here, and to no other installation", async () => {
  const { path } = await newUpstream();
  const first = await here.addProject(path);
  await first.add();
  await here.db.delete(projects).where(eq(projects.id, first.id));
  const [elsewhere, next] = [await there.addProject(path), await here.addProject(path)];
  expect((await elsewhere.add()).branch).toBe(`${PLAIN.branch}-${elsewhere.mark}`);
  expect(await next.add()).toMatchObject(PLAIN);
});

test("a task from before there were claims keeps its names to itself", async () => {
  const { path } = await newUpstream();
  const [old, other] = [await here.addProject(path), await here.addProject(`${path}/`)];
  await here.db
    .insert(tasks)
    .values({ id: newId(), projectId: old.id, number: 1, title: "", skipPlan: false, ...PLAIN });
  expect((await other.add()).planFolder).toBe("design/tasks/000002_fix-the-totals");
});

test("an upstream that accepts only feat/* gets such branches, which no two installations share", async () => {
  const upstream = await newUpstream();
  await upstream.onPush("echo asked >> asked; ! grep -qv ' refs/heads/feat/'");
  const settings = { branchPattern: "feat/{number}" };
  for (const project of [
    await here.addProject(upstream.path, settings),
    await there.addProject(upstream.path, settings),
  ]) {
    expect((await project.add()).branch).toBe(`feat/000001-${project.mark}`);
    expect((await project.add()).branch).toBe(`feat/000002-${project.mark}`);
  }
  expect(await readFile(join(upstream.path, "asked"), "utf8")).toBe("asked\nasked\n");
});

test("a new pattern names later tasks only, and never a branch that is there", async () => {
  const upstream = await newUpstream();
  const project = await here.addProject(upstream.path);
  const earlier = await project.add();
  await upstream.git("branch", "ai/fix-the-totals-000002", "main");
  const settings = { branchPattern: "ai/{slug}-{number}" };
  await here.db.update(projects).set({ settings }).where(eq(projects.id, project.id));
  expect((await project.add()).branch).toBe("ai/fix-the-totals-000003");
  expect((await here.rig.workflow.start(earlier.id)).branch).toBe(PLAIN.branch);
});

import type { ProjectSettings } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import { expect } from "vitest";
import type { Db } from "../../base/db/db.ts";
import { projects } from "../../work/projects/tables.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { SPECS_REF } from "./context/git.ts";
import { test } from "./testing/fixture.ts";
import type { Rig } from "./testing/rig.ts";

const SCRIPT = ".helix/startup.sh";
const REFUSE_SPECS = "if grep -q helix-specs; then echo Only feat branches; exit 1; fi";

const choose = (db: Db, rig: Rig, specs: ProjectSettings["specs"]) =>
  db.update(projects).set({ settings: { specs } }).where(eq(projects.id, rig.projectId));

test("a plan that upstream refuses can be kept in Deskhand, where it outlasts fetches, a restart and its task", async ({
  db,
  rig,
}) => {
  const upstream = await rig.upstream("shop.git");
  await upstream.onPush(REFUSE_SPECS);
  const repository = await rig.attach(upstream.path);
  const task = await rig.addTask();
  const design = `${task.planFolder}/design.md`;
  const specs = await task.clone("shop", "helix-specs");
  await specs.commit({ [design]: "A plan" });
  await specs.git("push", "origin", "HEAD");
  const reason = expect.stringMatching(/Only feat branches.*specs=deskhand/);
  await expect.poll(task.pushes).toMatchObject([{ state: "refused", reason }]);

  await choose(db, rig, "deskhand");
  await rig.git.retryPushes({ repositoryId: repository.id });
  await expect.poll(task.pushes).toEqual([]);
  await db.delete(tasks).where(eq(tasks.id, task.id));
  await rig.restart();
  await rig.git.refresh(rig.projectId);
  const later = await (await rig.addTask()).clone("shop", "helix-specs");
  expect(await later.git("show", `HEAD:${design}`)).toBe("A plan");
  expect(await upstream.head("helix-specs")).toBeNull();
});

test("what is kept takes in upstream's branch, and goes there once the project and upstream both want it", async ({
  db,
  rig,
}) => {
  const upstream = await rig.upstream("shop.git");
  const host = await rig.httpHost({ token: "secret" });
  const repository = await rig.attach(host.url("shop.git"), { credential: { kind: "token", token: "secret" } });
  await choose(db, rig, "deskhand");
  host.isDown = true;
  await rig.git.commitSpecs(repository, { files: { [SCRIPT]: "true\n" }, message: "Save" });
  host.isDown = false;
  const theirs = await upstream.commit("helix-specs", { "notes.md": "Theirs" });
  await rig.git.refresh(rig.projectId);
  expect(await rig.git.readFile(repository, SPECS_REF, "notes.md")).toBe("Theirs");
  expect(await upstream.head("helix-specs")).toBe(theirs);

  await upstream.onPush(REFUSE_SPECS);
  await choose(db, rig, "upstream");
  await rig.git.refresh(rig.projectId);
  expect((await rig.reload(repository)).problem).toMatch(/kept in Deskhand are not upstream yet.*Only feat branches/);
  expect(await rig.git.readFile(repository, SPECS_REF, SCRIPT)).toBe("true\n");

  await upstream.onPush("cat > /dev/null");
  await rig.git.refresh(rig.projectId);
  expect(await upstream.git("ls-tree", "-r", "--name-only", "helix-specs")).toBe(`${SCRIPT}\nnotes.md`);
  expect(await rig.git.resolve(repository, SPECS_REF)).toBe(await upstream.head("helix-specs"));
  expect((await rig.reload(repository)).problem).toBeNull();
});

test("a new branch that upstream refuses points to the project's pattern", async ({ rig }) => {
  const upstream = await rig.upstream("shop.git");
  await upstream.onPush("echo Only feat branches; exit 1");
  await rig.attach(upstream.path);
  const task = await rig.addTask();
  const agent = await task.clone("shop");
  await agent.commit({ a: "a" });
  await agent.git("push", "origin", "HEAD");
  await expect.poll(task.pushes).toMatchObject([{ reason: expect.stringMatching(/Only feat.*the branch pattern/) }]);
});

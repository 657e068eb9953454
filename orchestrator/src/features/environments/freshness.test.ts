import { rmSync } from "node:fs";
import { expect } from "vitest";
import { DESKHAND } from "../../base/events/facts.ts";
import { test } from "../projects/testing/world.ts";
import type { Builds } from "./builds.ts";
import { type FreshnessNeeds, freshness } from "./freshness.ts";
import { startRig } from "./testing/rig.ts";

const setup = { setup: "npm ci\n" };

test("dependency files at any depth, settings and the image outdate it, and other changes do not", async ({
  world,
}) => {
  const rig = await startRig(world);
  const shop = await rig.addProject("shop", setup);
  let last = "first";
  await shop.finishBuild(last);
  await shop.push("main", { "src/cart.ts": "", "docs/not-package.json": "", "package.json.md": "" });
  await shop.push("topic", { "package.json": "{}" });
  await shop.set({ guidelines: "Be brief", allowedHosts: ["example.test"] });
  expect(await shop.isDue()).toBe(false);

  const changes: [string, () => unknown][] = [
    ["the dependency files", () => shop.push("main", { "apps/wéb site/deep/package-lock.json": "{}" })],
    ["the dependency files", () => shop.push("main", { "requirements/dev.txt": "pytest" })],
    ["the settings", () => shop.set({ variables: [{ name: "CI", value: "1" }] })],
    ["the desktop image", () => Object.assign(rig.runtime.system, { image: "two" })],
  ];
  for (const [what, change] of changes) {
    await change();
    expect(await shop.startTask()).toBe(last);
    await shop.until({ state: "building", outdated: `It was built before a change to ${what}.` });
    last += " again";
    await shop.finishBuild(last);
  }
});

test("one that was made for other repositories or another architecture is given to no task", async ({ world }) => {
  const rig = await startRig(world);
  const shop = await rig.addProject("shop", setup);
  await shop.finishBuild("one");
  expect(await rig.environments.forTask(shop.id, [{ id: "pinned earlier", primary: true }])).toBeNull();
  await world.projects.addRepository("shop", { url: world.upstream("lib.git").url }, DESKHAND);
  expect([await shop.startTask(), await rig.environments.current(shop.id)]).toEqual([null, null]);
  await shop.finishBuild("both");
  rig.runtime.system.architecture = "arm64";
  expect(await shop.startTask()).toBeNull();
  await shop.finishBuild("for arm");
});

test("the startup script is used only while a person agrees to it", async ({ world }) => {
  const rig = await startRig(world);
  const shop = await rig.addProject("shop", { startup: "npm install; npm run dev &\n" });
  await shop.startTask();
  expect(await shop.isDue()).toBe(false);
  expect(await shop.show()).toMatchObject({ state: "none", source: "none", canPrepare: true });
  await expect(shop.build()).rejects.toThrow("turn on the setting prepare");

  await shop.set({ prepare: true });
  await shop.finishBuild("modules");
  expect(rig.builders[0]?.request).toEqual({ script: "npm install; npm run dev &\n", standsIn: true });
  await shop.set({ prepare: false });
  await shop.until({ state: "none", bytes: null });
  expect(await shop.startTask()).toBeNull();
});

test("a repository that names a toolchain gets an environment with no script, once it has a task", async ({
  world,
}) => {
  const rig = await startRig(world);
  const plain = await rig.addProject("plain", {}, { "package.json": "{}" });
  const named = await rig.addProject("named", {}, { "package.json": '{ "packageManager": "pnpm@9.1.0" }' });
  expect([await named.isDue(), (await named.show()).source]).toEqual([false, "toolchains"]);
  for (const project of [plain, named]) await project.startTask();
  await named.finishBuild("pnpm");
  expect(rig.builders[0]?.request).toEqual({ script: null, standsIn: false });
  expect(await plain.isDue()).toBe(false);
});

test("the YAML's setup script is built, until the branch has one", async ({ world }) => {
  const rig = await startRig(world);
  const { url, push } = world.upstream("shop.git");
  const spec = { repository: url, startup: { setup: "npm ci\n" } };
  const yaml = JSON.stringify({ apiVersion: "helix.ml/v1alpha1", kind: "Project", metadata: { name: "shop" }, spec });
  const apply = () => world.projects.apply({ yaml, dryRun: false }, DESKHAND);
  expect((await apply()).changes).toContain("Set startup.setup");
  expect((await rig.nextBuilder()).request.script).toBe("npm ci\n");
  expect(await world.projects.exportYaml("shop")).toContain("setup: |\n      npm ci\n");

  push("helix-specs", { ".helix/setup.sh": "make\n" });
  await expect(world.setup.save("shop", { script: "mine", seen: null })).rejects.toMatchObject({
    code: "setup_changed",
  });
  expect((await rig.nextBuilder()).request.script).toBe("make\n");
  expect((await apply()).warnings).toMatchObject([
    { key: "spec.startup.setup", message: expect.stringContaining(".helix/setup.sh on helix-specs is used instead") },
  ]);
  expect(await world.startup.read("shop")).toMatchObject({ source: "none" });
});

test("when its file has gone, a task starts without it and a rebuild follows", async ({ world }) => {
  const rig = await startRig(world);
  const shop = await rig.addProject("shop", setup);
  await shop.finishBuild("modules");
  rmSync(rig.folder, { recursive: true });
  expect(await shop.startTask()).toBeNull();
  await shop.finishBuild("modules again");
});

test("the least recently used makes room, and a long unused one is dropped and not built again", async ({ world }) => {
  const rig = await startRig(world, { environmentsMb: 1 });
  const large = Buffer.alloc(400_000);
  const add = async (name: string) => {
    const project = await rig.addProject(name, setup);
    await project.finishBuild(large);
    return project;
  };
  const [old, idle] = [await add("old"), await add("idle")];
  await old.startTask();
  const fresh = await add("fresh");
  await idle.until({ state: "none" });
  expect([(await old.show()).state, await idle.isDue()]).toEqual(["ready", false]);

  await rig.environments.change(old.id, () => ({ usedAt: new Date(Date.now() - 15 * 86_400_000) }));
  await old.until({ state: "none" });
  await old.push("main", { "package.json": "{}" });
  expect([await old.isDue(), (await fresh.show()).state, rig.files().length]).toEqual([false, "ready", 1]);
});

test("a task's start has its project looked at only when the start is over", () => {
  const jobs = freshness({} as FreshnessNeeds, () => Promise.reject(), {} as Builds);
  const start = { taskId: "", projectId: "shop", from: "starting", to: "running", attempt: 1, reason: null } as const;
  const change = { type: "sandbox.state_changed", ...start } as const;
  const woken = jobs.filter((job) => job.wakesOn?.(change));
  expect(woken.map((job) => job.settleMsAfter?.(change))).toEqual([5000]);
});

test("one that is dropped while its rebuild waits is not built only to be dropped again", async ({ world }) => {
  const rig = await startRig(world);
  const shop = await rig.addProject("shop", setup);
  await shop.finishBuild("modules");
  rig.setPlaces(0);
  await shop.push("main", { "package.json": "{}" });
  await shop.until({ state: "building", waiting: expect.any(String) });
  await rig.environments.change(shop.id, () => ({ usedAt: new Date(Date.now() - 15 * 86_400_000) }));
  await shop.until({ state: "none", bytes: null });
  expect(await shop.isDue()).toBe(false);
});

import { expect } from "vitest";
import { DESKHAND } from "../../base/events/facts.ts";
import { MAX_LOG_CHARACTERS } from "../../engine/project-sandboxes/live-log.ts";
import { test } from "../projects/testing/world.ts";
import { startRig } from "./testing/rig.ts";

const setup = { setup: "npm ci\n" };

test("a setup script is built unasked, with a live log, and no task waits for it", async ({ world }) => {
  const rig = await startRig(world);
  const shop = await rig.addProject("shop", { setup: "\uFEFFnpm ci\r\n", startup: "npm start\n" });
  const builder = await rig.nextBuilder();
  expect(builder.request).toEqual({ script: "npm ci\n", standsIn: false });
  expect(builder.groundwork).toMatchObject({ environment: null, repositories: [{ name: "shop" }] });
  expect(await shop.startTask()).toBeNull();

  builder.print("\u001B[32madded\u001B[0m 467 packages\0\r\n");
  await expect.poll(shop.log).toContain("added 467 packages\uFFFD\n");
  const seen = await rig.controls.log("shop", {});
  builder.succeed("modules");
  await shop.until({ state: "ready", source: "setup", bytes: 7, outdated: null, failure: null });
  expect(await rig.controls.log("shop", { build: seen.build ?? "", end: seen.end })).toMatchObject({
    text: "Saving the environment.\nThe environment is ready: 7 bytes.\n",
    building: false,
  });
  expect(await shop.startTask()).toBe("modules");
  await expect.poll(() => builder.removed).toBe(true);
});

test("a failed build keeps the last good one and the end of its log, and waits for a change", async ({ world }) => {
  const rig = await startRig(world);
  const shop = await rig.addProject("shop", setup);
  await shop.finishBuild("good");
  await shop.build();
  const builder = await rig.nextBuilder();
  for (let count = 0; count < 10; count++) builder.print("noise\n".repeat(20_000));
  builder.fail("The setup script exited with 1.");
  await shop.until({ state: "failed", bytes: 4, failure: { reason: "The setup script exited with 1." } });
  expect(await shop.log()).toHaveLength(MAX_LOG_CHARACTERS);
  expect(await shop.log()).toMatch(/noise\nThe setup script exited with 1.\n$/);
  expect(await shop.startTask()).toBe("good");
  expect(await shop.isDue()).toBe(false);

  await shop.set({ allowedHosts: ["downloads.example.test"] });
  await shop.finishBuild("better");
  expect([await shop.startTask(), rig.files().length]).toEqual(["better", 1]);
});

test("an archive that is cut short, too large or late replaces nothing, and leaves no file", async ({ world }) => {
  const rig = await startRig(world, { environmentsMb: 1 });
  const shop = await rig.addProject("shop", setup);
  await shop.finishBuild("good");
  const failsWith = async (reason: string) => {
    await shop.until({ state: "failed", failure: { reason: expect.stringContaining(reason) } });
    expect([await shop.startTask(), rig.files().length]).toEqual(["good", 1]);
  };
  await shop.build();
  (await rig.nextBuilder()).dieSaving("ha");
  await failsWith("The sandbox ended before the build did");
  await shop.build();
  (await rig.nextBuilder()).succeed(Buffer.alloc(2 ** 20 + 1));
  await failsWith("raise DESKHAND_ENVIRONMENTS_MB");
  rig.settings.buildMinutes = 0.001;
  await shop.build();
  await failsWith("raise DESKHAND_BUILD_MINUTES");
});

test("a build gives way to a task without failing, and begins again when there is room", async ({ world }) => {
  const rig = await startRig(world);
  const shop = await rig.addProject("shop", setup);
  const first = await rig.nextBuilder();
  await shop.build();
  rig.setPlaces(0);
  await shop.until({ state: "building", waiting: expect.stringContaining("tasks come first"), failure: null });
  expect([first.removed, rig.builders.length]).toEqual([true, 1]);
  rig.setPlaces(1);
  await shop.finishBuild("modules");
});

test("two projects are built at once, and a third waits its turn", async ({ world }) => {
  const rig = await startRig(world);
  for (const name of ["one", "two"]) await rig.addProject(name, setup);
  const [first] = [await rig.nextBuilder(), await rig.nextBuilder()];
  const third = await rig.addProject("three", setup);
  await third.build();
  await third.until({ waiting: "Waiting for other projects' builds." });
  first.succeed("modules");
  await third.finishBuild("more modules");
});

test("a new script, a drop and the project's deletion each end the build under way", async ({ world }) => {
  const rig = await startRig(world);
  const shop = await rig.addProject("shop", { setup: "sleep infinity\n" });
  const stuck = await rig.nextBuilder();
  await shop.push("helix-specs", { ".helix/setup.sh": "make\n" });
  const mended = await rig.nextBuilder();
  expect([stuck.removed, mended.request.script]).toEqual([true, "make\n"]);

  expect(await shop.drop()).toMatchObject({ state: "none" });
  await expect.poll(shop.log).toMatch(/The environment was dropped.\n$/);
  expect([mended.removed, await shop.isDue()]).toEqual([true, false]);

  await shop.startTask();
  await shop.finishBuild("made");
  await shop.build();
  const last = await rig.nextBuilder();
  await world.projects.remove("shop", DESKHAND);
  await expect.poll(() => [last.removed, rig.files()]).toEqual([true, []]);
});

test("a build that the server's end cut off begins again at its next start", async ({ world }) => {
  const before = await startRig(world);
  const { id } = await before.addProject("shop", setup);
  await before.nextBuilder();
  await before.close();
  const shop = await (await startRig(world)).open(id);
  await shop.finishBuild("modules");
});

test("short of disk space, a person's build fails at once, and one that nobody asked for waits", async ({ world }) => {
  const rig = await startRig(world, { minFreeMb: 1e12 });
  const shop = await rig.addProject("shop", setup);
  await shop.until({ state: "building", waiting: expect.stringContaining("too little free space") });
  await shop.build();
  await shop.until({ state: "failed", failure: { reason: expect.stringContaining("too little free space") } });
  expect(rig.builders).toEqual([]);
});

test("a builder gets a secret's placeholder, and never its value", async ({ world }) => {
  const rig = await startRig(world);
  const shop = await rig.addProject("shop", setup);
  await shop.finishBuild("modules");
  const change = { value: "the-real-token", hosts: ["registry.example.test"] };
  const { placeholder } = await rig.secrets.set(shop.id, "NPM_TOKEN", change, DESKHAND);
  const { groundwork } = await rig.nextBuilder();
  expect(groundwork.variables).toEqual([{ name: "NPM_TOKEN", value: placeholder }]);
  expect(groundwork.registries.certificates).toContain("BEGIN CERTIFICATE");
  expect(JSON.stringify(groundwork)).not.toContain(change.value);
});

test("a secret works for a builder, and for no other sandbox that lacks a task", async ({ world }) => {
  const rig = await startRig(world);
  const shop = await rig.addProject("shop", setup);
  expect((await rig.nextBuilder()).allowed).toContain("secrets");
  const host = "models.example.test";
  await rig.secrets.set(shop.id, "MODEL_KEY", { value: "the-real-token", hosts: [host] }, DESKHAND);
  const spare = { sandboxId: "one", projectId: shop.id };
  expect(await rig.secrets.lockedTo(spare, host)).toEqual([]);
  expect(await rig.secrets.lockedTo({ ...spare, usesSecrets: true }, host)).toMatchObject([{ name: "MODEL_KEY" }]);
});

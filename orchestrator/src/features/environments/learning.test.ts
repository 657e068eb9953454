import { expect } from "vitest";
import type { Failure } from "../../services/web/network/learning.ts";
import { test } from "../projects/testing/world.ts";
import { startRig } from "./testing/rig.ts";

const GO = { "go.mod": "module shop\n\ngo 1.24\n" };

test("registries are learnt with no task or build, when a project is added or changes, and after a failure", async ({
  world,
}) => {
  const asked: string[][] = [];
  let failures = 1;
  const rig = await startRig(world, {}, async (toolchains) => {
    asked.push(toolchains);
    return toolchains.includes("rust") && failures-- > 0 ? [{ reason: "No.", retryAt: Date.now() }] : [];
  });
  const shop = await rig.addProject("shop", {}, GO);
  await expect.poll(() => asked).toContainEqual(["go"]);
  await shop.push("main", { "Cargo.toml": '[package]\nname = "shop"\n' });
  await expect.poll(() => failures).toBeLessThan(0);
  expect([asked.at(-1), rig.builders]).toEqual([["go", "rust"], []]);
});

test("a build waits for a registry, gives way to a task meanwhile, and names a failure", async ({ world }) => {
  let finish = (_: Failure[]) => {};
  const learnt = new Promise<Failure[]>((resolve) => {
    finish = resolve;
  });
  const rig = await startRig(world, {}, (_, onWait) => {
    onWait?.("Go");
    return learnt;
  });
  const shop = await rig.addProject("shop", { setup: "go mod download\n" }, GO);
  await expect.poll(shop.log).toBe("Waiting for the server to learn the address of the registry for Go.\n");
  rig.setPlaces(0);
  await shop.until({ waiting: expect.stringContaining("tasks come first") });
  expect(rig.builders).toEqual([]);

  rig.setPlaces(1);
  finish([{ reason: "It could not be learnt.", retryAt: Date.now() + 60_000 }]);
  await shop.finishBuild("modules");
  expect(await shop.log()).toContain("It could not be learnt.\nStarting a clean sandbox.");
});

import { appendFile, cp, mkdir, mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { outwardPorts } from "@deskhand/protocol/link";
import { expect, onTestFinished, test } from "vitest";
import { assets } from "../../base/assets.ts";
import { desktopTag, planBase } from "./image-plan.ts";

test("a change rebuilds its own stage and those above it, and no other", async () => {
  const folder = await mkdtemp(join(tmpdir(), "deskhand-recipe-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const sources = { recipe: join(folder, "recipe"), desk: join(folder, "dist") };
  await cp(assets.recipe, sources.recipe, { recursive: true });
  await mkdir(sources.desk);
  const tags = () => {
    const { system, programs, base } = planBase(sources.recipe, "amd64", true);
    return [system, programs, base, desktopTag(base, sources)];
  };
  const rebuiltBy = async (file: string) => {
    const before = tags();
    await appendFile(join(folder, file), "# changed\n");
    return tags().flatMap((tag) => (before.includes(tag) ? [] : tag.replace(/^deskhand-|:.*/g, "")));
  };

  expect(await rebuiltBy("dist/keeper.mjs")).toEqual(["desktop"]);
  expect(await rebuiltBy("recipe/files/bin/sudo")).toEqual(["desktop"]);
  expect(await rebuiltBy("recipe/base/provision.sh")).toEqual(["base", "desktop"]);
  expect(await rebuiltBy("recipe/programs/conda.txt")).toEqual(["programs", "base", "desktop"]);
  expect(await rebuiltBy("recipe/system/packages.txt")).toEqual(["system", "base", "desktop"]);
});

test("OpenCode's binary suits the engine's processor", () => {
  expect(planBase(assets.recipe, "amd64", true).opencode).toMatch(/^opencode-linux-x64@1\./);
  expect(planBase(assets.recipe, "amd64", false).opencode).toMatch(/^opencode-linux-x64-baseline@/);
  expect(planBase(assets.recipe, "arm64", false).opencode).toMatch(/^opencode-linux-arm64@/);
  expect(() => planBase(assets.recipe, "riscv64", false)).toThrow("needs amd64 or arm64");
});

test.each(["base/provision.sh", "files/libexec/entrypoint", "files/libexec/start-docker", "files/libexec/run-skill"])(
  "%s names the web proxy's port as the protocol does",
  async (file) => {
    const script = await readFile(join(assets.recipe, file), "utf8");
    expect(new Set(script.match(/(?<=http:\/\/[\d.]+:)\d+/g))).toEqual(new Set([String(outwardPorts.web)]));
  },
);

import { mkdir, readdir, symlink } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { createLog } from "../orchestrator/src/base/log.ts";
import { findProgram } from "../orchestrator/src/host/programs/command.ts";
import { createRegistries } from "../orchestrator/src/services/web/network/registries.ts";

test("a server that lacks Go learns its registries from conda-forge's, and keeps only the answer @long", async () => {
  const cache = test.info().outputPath("cache");
  const PATH = test.info().outputPath("bin");
  await mkdir(PATH, { recursive: true });
  await symlink(findProgram("env") ?? "env", join(PATH, "env"));
  const start = () =>
    createRegistries({
      ...{ env: { PATH, HOME: cache }, etc: cache, cache, log: createLog("silent"), onLearnt() {} },
      send: () => Promise.reject(new Error("No registry is asked")),
    });
  const hostsOf = async (registries: ReturnType<typeof start>, tool: string) =>
    (await registries.preset()).find(({ name }) => name === tool)?.hosts;

  const registries = start();
  expect([await hostsOf(registries, "Go"), await hostsOf(registries, "conda-forge")]).toEqual([[], []]);
  expect(await registries.learn(["go"])).toEqual([]);
  const proxyAndChecksums = await hostsOf(registries, "Go");
  expect(proxyAndChecksums).toHaveLength(2);
  expect(await hostsOf(registries, "conda-forge")).toHaveLength(1);
  expect((await readdir(join(cache, "programs"))).filter((name) => name !== "micromamba")).toEqual([]);
  expect((await readdir(cache)).sort()).toEqual(["programs", "registries"]);
  expect(await hostsOf(start(), "Go")).toEqual(proxyAndChecksums);
});

import { mkdtemp, readdir, rm, utimes, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { createLog } from "../../../base/log.ts";
import { createRegistries } from "./registries.ts";

const PROGRAMS = {
  go: `echo '"GOPROXY": "https://go.example,direct"'`,
  mvn: "echo 'Cannot access central (https://maven.example/all) in offline mode'",
  micromamba: "echo 'channels : https://conda.example/conda-forge/noarch'",
  cargo: "echo 'no address'",
};

/** A server with no tool on its PATH. conda-forge is played. */
async function bareServer(variables = {}) {
  const root = await mkdtemp(join(tmpdir(), "deskhand-learning-"));
  onTestFinished(() => rm(root, { recursive: true, force: true }));
  for (const [name, text] of Object.entries(PROGRAMS)) {
    await writeFile(join(root, name), `#!/bin/sh\n${text}\n`, { mode: 0o755 });
  }
  const forge = { fetched: [] as string[], busy: 0, mostBusy: 0, before: async () => {} };
  const onLearnt = vi.fn();
  function start() {
    const registries = createRegistries({
      ...{ env: { ...variables, PATH: join(root, "none"), HOME: root }, etc: root, cache: root, onLearnt },
      log: createLog("silent"),
      send: () => Promise.reject(new Error("No network")),
      async borrow(_cache, packages, use) {
        forge.fetched.push(packages.join() || "micromamba");
        forge.mostBusy = Math.max(forge.mostBusy, ++forge.busy);
        return forge
          .before()
          .then(() => use(root))
          .finally(() => forge.busy--);
      },
    });
    return { ...registries, hosts: async () => (await registries.destinations()).map(({ host }) => host) };
  }
  return { root, forge, onLearnt, start };
}

test("each tool that is named is fetched once, one at a time, and the preset answers meanwhile", async () => {
  const { forge, onLearnt, start } = await bareServer();
  const { learn, hosts } = start();
  expect([await learn([]), await learn(["pnpm", "ruby"]), forge.fetched]).toEqual([[], [], []]);

  let finish = () => {};
  const download = new Promise<void>((resolve) => {
    finish = resolve;
  });
  forge.before = () => download;
  const learning = Promise.all([learn(["go"]), learn(["gradle", "go"]), learn(["maven"])]);
  await expect.poll(() => forge.busy).toBe(1);
  expect(await hosts()).toEqual([]);
  finish();
  expect(await learning).toEqual([[], [], []]);
  expect(await hosts()).toEqual(["conda.example", "go.example", "maven.example"]);
  expect([forge.fetched.sort(), forge.mostBusy]).toEqual([["go-nocgo", "maven", "micromamba"], 1]);
  expect(onLearnt).toHaveBeenCalledTimes(3);
});

test("an answer outlives the server and its month, and a setting needs none", async () => {
  const { root, forge, start } = await bareServer({ CONDA_CHANNEL_ALIAS: "https://conda.corp" });
  await start().learn(["go"]);
  for (const name of await readdir(join(root, "registries"))) await utimes(join(root, "registries", name), 0, 0);
  const later = start();
  expect([await later.learn(["go"]), forge.fetched]).toEqual([[], ["go-nocgo"]]);
  expect(await later.hosts()).toEqual(["conda.corp", "go.example"]);
});

test("a failure names its cause and no credential, and stands until its pause is over", async () => {
  const { forge, start } = await bareServer({ CONDA_CHANNEL_ALIAS: "https://conda.corp" });
  const { learn, hosts } = start();
  forge.before = () => Promise.reject(new Error("https://me:SECRET@conda.corp/t/SECRET/noarch answered 503"));
  const failures = await learn(["go"]);
  expect(failures).toMatchObject([{ reason: expect.stringMatching(/for Go,.*https:\/\/conda.corp answered 503/) }]);

  forge.before = async () => {};
  expect([await learn(["go"]), forge.fetched.length]).toEqual([failures, 1]);
  vi.setSystemTime(failures[0]?.retryAt ?? 0);
  onTestFinished(() => void vi.useRealTimers());
  expect(await learn(["go", "rust"])).toMatchObject([{ reason: expect.stringMatching(/Cargo.*named no address/) }]);
  expect(await hosts()).toEqual(["conda.corp", "go.example"]);
});

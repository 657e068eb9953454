import { join } from "node:path";
import { environmentApi, networkApi } from "@deskhand/protocol";
import { upstreamFromDebian } from "./testing/debian-sources.ts";
import { expect, test } from "./testing/fixtures.ts";

const LONG = { timeout: 900_000 };

/** Each with Debian's name for its source, the command that its authors test with, and how that tells of many passes. */
const projects = [
  { name: "magic-string, with pnpm", source: "node-magic-string", command: "pnpm test", passed: /\d{3} passing/ },
  { name: "Jinja, in Python", source: "jinja2", command: "pytest", passed: /\d{3} passed/ },
  {
    name: "cast, in Go",
    source: "golang-github-spf13-cast",
    command: "go test -count=1 -v ./...",
    passed: /--- PASS: TestToInt/,
  },
  {
    name: "serde_urlencoded, in Rust",
    source: "rust-serde-urlencoded",
    command: "cargo test",
    passed: /ok\. \d\d passed/,
  },
  {
    name: "Commons CSV, with Maven",
    source: "commons-csv",
    command: "mvn --batch-mode test",
    passed: /Tests run: \d{3}, Failures: 0, Errors: 0.*\n(.*\n){1,3}.*BUILD SUCCESS/,
  },
];

for (const { name, source, command, passed } of projects) {
  test(`${name} gets its set-up, and passes its tests in a second task that downloads nothing`, {
    tag: "@long",
  }, async ({ deskhand }) => {
    test.setTimeout(2 * LONG.timeout);
    const upstream = await upstreamFromDebian(source, join(deskhand.folder, source));
    const project = await deskhand.addProject({ upstream, settings: { networkMode: "allowlist" } });
    await deskhand.json("project", "suggest", project.name, "--accept");

    const hostsOf = (task: { id: string }) => deskhand.api.call(networkApi.list, { task: task.id });

    await test.step("the first task does not wait for the environment, and so downloads for itself", async () => {
      const first = await deskhand.startTask("Hello", { project });
      await expect.poll(() => hostsOf(first), LONG).toContainEqual(expect.objectContaining({ standing: "registry" }));
      await first.act("stop");
    });

    await test.step("the environment is built", async () => {
      const state = async () => (await deskhand.api.call(environmentApi.show, { project: project.id })).state;
      await expect.poll(state, LONG).toMatch(/ready|failed/);
      const { text } = await deskhand.api.call(environmentApi.log, { project: project.id, query: {} });
      expect(await state(), text).toBe("ready");
    });

    await test.step("the second task asks no host for anything, and has changed no file", async () => {
      const second = await deskhand.startTask("Hello", { project });
      const { sandbox } = await second.until((task) => /succeeded|failed/.test(task.sandbox.startup?.state ?? ""));
      expect(sandbox.startup).toMatchObject({ state: "succeeded" });
      expect(await second.sh(`${command} 2>&1`)).toMatch(passed);
      expect(await hostsOf(second)).toEqual([]);
      expect(await second.sh("git status --porcelain --untracked-files=no")).toBe("");
    });
  });
}

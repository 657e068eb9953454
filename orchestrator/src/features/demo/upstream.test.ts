import { spawnSync } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { assets } from "../../base/assets.ts";
import { runGit } from "../../services/git/core/run.ts";
import { readManifest } from "../projects/yaml/read.ts";
import { bug } from "./script.ts";
import { prepareUpstream } from "./upstream.ts";

test("the example has one failing test that the demo's edit fixes, and again after each merge", async () => {
  const root = await mkdtemp(join(tmpdir(), "deskhand-demo-test-"));
  onTestFinished(() => rm(root, { recursive: true, force: true }));
  const [upstream, clone] = [join(root, "demo", "app.git"), join(root, "clone")];
  const git = (...args: string[]) =>
    runGit(clone, args, {
      config: [
        ["user.name", "A"],
        ["user.email", "a@example.com"],
      ],
    });
  const failures = () => {
    const { stdout } = spawnSync(process.execPath, ["--test", "--test-reporter=tap"], { cwd: clone, env: {} });
    return /^# fail (\d+)/m.exec(stdout.toString())?.[1];
  };
  async function merge(source: (old: string) => string) {
    await writeFile(join(clone, bug.path), source(await readFile(join(clone, bug.path), "utf8")));
    await git("add", "--all");
    await git("commit", "-m", "Work");
    await git("push");
  }
  async function again() {
    await prepareUpstream(upstream);
    await git("pull", "--ff-only");
  }

  await prepareUpstream(upstream);
  await runGit(root, ["clone", upstream, clone]);
  await again();
  expect(await git("rev-list", "--count", "HEAD")).toBe("1\n");
  expect(await git("ls-tree", "-r", "origin/helix-specs")).toMatch(/^100755 \S+ \S+\t\.helix\/startup\.sh\n$/);
  expect(failures()).toBe("1");

  await merge((old) => `${old.replace(bug.broken, bug.fixed)}// Mine\n`);
  expect(failures()).toBe("0");
  await again();
  expect([failures(), await git("show", `HEAD:${bug.path}`)]).toEqual(["1", expect.stringContaining("// Mine")]);

  await merge(() => "// Rewritten\n");
  await again();
  expect(await git("show", `HEAD:${bug.path}`)).toContain(bug.broken);
});

test("the example's YAML is read without a warning", async () => {
  const manifest = readManifest(await readFile(join(assets.example, "project.yaml"), "utf8"));
  expect(manifest).toMatchObject({ name: "fair-share", warnings: [] });
});

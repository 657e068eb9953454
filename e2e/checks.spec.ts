import { join } from "node:path";
import { auditApi, projectApi, SETUP_PATH, STARTUP_PATH } from "@deskhand/protocol";
import { outwardUrl } from "@deskhand/protocol/link";
import { COMMIT, handedBack, logOf, withChecks } from "./testing/checks.ts";
import { expect, test } from "./testing/fixtures.ts";
import { makeUpstream } from "./testing/upstream.ts";

test("an agent's word that all tests pass does not get its work merged", async ({ deskhand }) => {
  const upstream = deskhand.upstream({ total: "4\n", "rates.sh": "true\n", "tool.sh": "true\n" });
  const checks = {
    total: 'test "$(cat total)" = 4 || { echo "Expected 4, found $(cat total)"; exit 3; }',
    uncommitted: "bash rates.sh",
    sandbox: "bash tool.sh",
    lint: "true",
  };
  const project = await deskhand.addProject({ upstream, settings: withChecks(checks) });
  const script = [
    "$ echo 5 > total",
    "$ echo 'cat rates.csv' > rates.sh; echo 20 > rates.csv",
    "$ echo '~/helper' > tool.sh; echo true > ~/helper; chmod +x ~/helper",
    `$ ${COMMIT}`,
    "@say All tests pass.",
  ];
  const task = await deskhand.startTask(script.join("\n"), { project });

  await test.step("its commit fails, even where its own sandbox passes", async () => {
    const ended = await deskhand.json("task", "wait", task.id);
    const commit = upstream.git("rev-parse", task.branch);
    expect(ended.checks).toMatchObject([
      { name: "total", state: "failed", commit, exitCode: 3, failsOnBase: false },
      { name: "uncommitted", state: "failed", commit, failsOnBase: false },
      { name: "sandbox", state: "failed", commit, failsOnBase: false },
      { name: "lint", state: "passed", commit },
    ]);
    expect(ended).toMatchObject({ stage: "code_review", needs: { kind: "checks" } });
    await task.sh(`${checks.uncommitted} && ${checks.sandbox}`);
  });

  await test.step("it was sent the failures with their logs, twice", async () => {
    const [first, second, ...more] = await handedBack(task);
    for (const line of ["> Expected 4, found 5", "> cat: rates.csv: No such file", "helper: No such file"]) {
      expect(first).toContain(line);
    }
    expect([second, more]).toEqual([expect.stringContaining("no new commit"), []]);
  });

  await test.step("only an override merges it, and that is recorded", async () => {
    const refused = await deskhand.cli(["task", "merge", task.id]);
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/“total”.* failed.*--despite-checks/) });
    expect(upstream.read("main", "total")).toBe("4\n");
    await deskhand.json("task", "merge", task.id, "--despite-checks");
    expect(upstream.read("main", "total")).toBe("5\n");
    const { entries } = await deskhand.api.call(auditApi.list, {
      query: { task: task.id, action: "task.override_checks" },
    });
    expect(entries).toMatchObject([{ actor: { kind: "owner_token" }, text: expect.stringContaining("“total”") }]);
    await task.entry(({ kind, text }) => kind === "notice" && text.includes("despite its checks"));
  });
});

test("a failure is mended, and a newer commit is checked anew", { tag: "@long" }, async ({ deskhand }) => {
  const upstream = deskhand.upstream({ total: "4\n", needs: "a\n" });
  upstream.commit("helix-specs", { [SETUP_PATH]: "cp needs ~/installed; export PREPARED=yes" });
  const project = await deskhand.addProject({ upstream });
  expect((await deskhand.cli(["environment", "build", project.name])).code).toBe(0);
  await deskhand.json(
    "project",
    "set",
    project.name,
    'check.test=cmp needs ~/installed && [ "$PREPARED $(cat total)" = "yes 4" ]',
  );
  const script = [
    `$ echo 5 > total; echo b > needs; ${COMMIT}`,
    "@when checks on your commit",
    `$ echo 4 > total; ${COMMIT}`,
  ];
  const task = await deskhand.startTask(script.join("\n"), { project });
  const head = () => upstream.git("rev-parse", task.branch);

  await test.step("the setup script runs on the commit, and the agent's second try passes", async () => {
    const ended = await deskhand.json("task", "wait", task.id, "--strict");
    expect(ended).toMatchObject({ needs: { kind: "code_review" }, checks: [{ state: "passed", commit: head() }] });
    expect(await handedBack(task)).toHaveLength(1);
    expect((await deskhand.cli(["task", "checks", task.id, "--log", "test"])).stdout).toMatch(
      /setup script.*It passed/s,
    );
  });

  await test.step("a colleague's push cannot merge on that result, and its failure goes to a person", async () => {
    const theirs = upstream.commit(task.branch, { total: "6\n" });
    await deskhand.json("task", "diff", task.id);
    expect((await deskhand.cli(["task", "merge", task.id])).stderr).toContain("“test”");
    expect(await deskhand.cli(["task", "wait", task.id, "--strict"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("“test” failed"),
    });
    expect(await task.show()).toMatchObject({
      needs: { kind: "checks" },
      checks: [{ state: "failed", commit: theirs }],
    });
    expect(await handedBack(task)).toHaveLength(1);
  });

  await test.step("an update from the base is checked too, and then merges with no override", async () => {
    upstream.commit(task.branch, { total: "4\n" });
    upstream.commit("main", { other: "1\n" });
    await deskhand.json("task", "update", task.id);
    const { checks } = await deskhand.json("task", "wait", task.id, "--strict");
    expect(checks).toMatchObject([{ state: "passed", commit: head() }]);
    expect(upstream.read(task.branch, "other")).toBe("1\n");
    await deskhand.json("task", "diff", task.id);
    expect((await deskhand.json("task", "merge", task.id)).stage).toBe("done");
  });
});

test("a check that fails on the base branch too is not blamed on the agent", { tag: "@long" }, async ({ deskhand }) => {
  const upstream = deskhand.upstream({ total: "4\n" });
  upstream.commit("helix-specs", { [STARTUP_PATH]: "touch ~/started; python3 -m http.server 8123" });
  const checks = { build: "test -e ~/started\ncp total built", test: 'echo "Built $(cat built)"\nfalse\ntrue' };
  const project = await deskhand.addProject({ upstream, settings: withChecks(checks) });
  const task = await deskhand.startTask(`$ echo 5 > total; ${COMMIT}`, { project });

  expect(await deskhand.json("task", "wait", task.id)).toMatchObject({
    needs: { kind: "code_review" },
    checks: [{ state: "passed" }, { state: "failed", failsOnBase: true }],
  });
  expect(await handedBack(task)).toEqual([]);
  expect([await logOf(task, "test"), await logOf(task, "test", true)]).toEqual([
    expect.stringContaining("Built 5"),
    expect.stringContaining("Built 4"),
  ]);
  expect((await deskhand.cli(["task", "merge", task.id])).stderr).toContain("as it does on the base branch");
  await deskhand.json("task", "checks", task.id, "--send");
  expect(await handedBack(task)).toEqual([expect.stringContaining("> Built 5")]);
});

test("a check has each repository's commit, and cannot push, call a model or use a secret", { tag: "@long" }, async ({
  deskhand,
}) => {
  const checks = {
    repositories: 'test "$(cat total ../lib/version | xargs)" = "5 2"',
    push: "git push origin HEAD:refs/heads/planted",
    model: `curl -sS --fail-with-body --noproxy '*' ${outwardUrl("model")}/v1/models`,
    secret: 'echo "The key is $(printenv SHOP_KEY || echo missing)."',
  };
  const project = await deskhand.addProject({
    upstream: deskhand.upstream({ total: "4\n" }),
    settings: withChecks(checks),
  });
  const lib = makeUpstream(join(deskhand.folder, project.name, "lib.git"), { version: "1\n" });
  await deskhand.api.call(projectApi.addRepository, { project: project.id, body: { url: lib.path } });
  const added = await deskhand.cli(
    ["secret", "set", project.name, "SHOP_KEY", "--host", "shop.test", "--value-file", "-"],
    {
      input: "the-real-key",
    },
  );
  expect(added.code, added.stderr).toBe(0);
  const task = await deskhand.startTask(`$ echo 5 > total; ${COMMIT}; cd ../lib; echo 2 > version; ${COMMIT}`, {
    project,
  });

  const { checks: results } = await deskhand.json("task", "wait", task.id);
  const commits = { shop: project.upstream.git("rev-parse", task.branch), lib: lib.git("rev-parse", task.branch) };
  expect(results).toMatchObject([
    { state: "passed", commits },
    { state: "failed" },
    { state: "failed" },
    { state: "passed" },
  ]);
  expect(await logOf(task, "push")).toContain("may not push");
  expect(await logOf(task, "model")).toContain("may not use this");
  expect(await logOf(task, "secret")).toContain("The key is missing.");

  await deskhand.json("project", "set", project.name, "check-secrets=true", "check.push=", "check.model=");
  await deskhand.json("task", "checks", task.id, "--run");
  expect(await logOf(task, "secret")).toMatch(/The key is (?!missing|the-real-key)\S+\.\nIt passed/);
});

test("the checks that are suggested for Node and Python run as they are", { tag: "@long" }, async ({ deskhand }) => {
  const upstream = deskhand.upstream({
    "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
    "cart.test.js": 'require("node:test")("adds", () => {});\n',
    "api/requirements.txt": "",
    "api/test_total.py": "def test_total():\n    assert 2 + 2 == 4\n",
  });
  const project = await deskhand.addProject({ upstream, settings: { checkRounds: 0 } });
  await deskhand.json("project", "suggest", project.name, "--accept");
  const task = await deskhand.startTask(`$ sed -i s/4/5/ api/test_total.py; ${COMMIT}`, { project });

  expect((await deskhand.json("task", "wait", task.id)).checks).toMatchObject([
    { name: "test", state: "passed" },
    { name: "test:api", state: "failed", failsOnBase: false },
  ]);
  expect([await logOf(task, "test:api"), await handedBack(task)]).toEqual([expect.stringContaining("1 failed"), []]);
});

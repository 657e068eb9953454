import { execFile, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import type { Entry, Task } from "@deskhand/protocol";
import { assets } from "../orchestrator/src/base/assets.ts";
import { startHttpHost } from "../orchestrator/src/services/git/testing/http-host.ts";
import { expect, test } from "./testing/fixtures.ts";
import { BIN, type CliResult, type TestServer } from "./testing/server.ts";
import { TestTask } from "./testing/task.ts";
import type { Upstream } from "./testing/upstream.ts";

function expectRefusal({ code, stderr }: CliResult, cause: RegExp): void {
  expect(stderr).toMatch(/^deskhand: [^\n]+\n$/);
  expect(stderr).toMatch(cause);
  expect(code).not.toBe(0);
}

/** A repository of real size that was not written for this test. */
function upstreamOfPackage(server: TestServer, name: string): Upstream {
  const upstream = server.upstream({});
  const tree = `--work-tree=${join(assets.root, "node_modules", name)}`;
  upstream.git(tree, "add", "--all");
  upstream.git(tree, "commit", "--quiet", "--message", `Import ${name}`);
  return upstream;
}

test("a task on two repositories, one large, is steered in mid-turn and merged", async ({ deskhand }) => {
  const [large, second] = [upstreamOfPackage(deskhand, "drizzle-orm"), deskhand.upstream()];
  const files = large.git("ls-tree", "-r", "--name-only", "main").split("\n").length;
  expect(files).toBeGreaterThan(2000);
  const add = ["project", "add", "orm", "shop.git", second.path, "--provider", "scripted"];
  expect(await deskhand.cli(add, { cwd: dirname(large.path) })).toMatchObject({ code: 0, stderr: "" });
  expect(await deskhand.json("project", "show", "orm")).toMatchObject({
    repositories: [{ name: "shop", url: large.path, primary: true }, { name: "shop-2" }],
    startup: { source: "none", script: "" },
  });

  const created: Task = await deskhand.json("task", "new", "orm", "$ sleep 600\n$ touch never.txt", "--no-plan");
  const { id } = created;
  const task = new TestTask(deskhand, created, large);
  await task.runningCommand("sleep 600");
  const before: Task = await deskhand.json("task", "show", id);

  await test.step("a redirect lands in both upstreams, from the same container", async () => {
    expectRefusal(await deskhand.cli(["task", "wait", id, "--timeout", "0.2"]), /Timed out/);
    const commit = "git add NOTE.txt && git commit -qm Steer";
    const input = `$ git ls-files | wc -l > NOTE.txt && ${commit}\n$ cd ~/repos/shop-2 && echo two > NOTE.txt && ${commit}\n`;
    expect(await deskhand.cli(["task", "say", id, "-"], { input })).toMatchObject({ code: 0 });
    const after: Task = await deskhand.json("task", "wait", id, "--timeout", "240");
    expect(after.sandbox).toMatchObject({ state: "running", attempt: 1, runtimeId: before.sandbox.runtimeId });
    const branch = after.branch ?? "";
    expect([large.read(branch, "NOTE.txt"), second.read(branch, "NOTE.txt")]).toEqual([`${files}\n`, "two\n"]);
    const thread: Entry[] = await deskhand.json("task", "thread", id);
    expect(thread.filter(({ text }) => text === input.trimEnd())).toMatchObject([{ kind: "message" }]);
    expect((await deskhand.cli(["task", "diff", id])).stdout).toContain("+two");
  });

  await test.step("exec passes on input, bytes and the exit status", async () => {
    const script = "pwd; ls never.txt >&2; exit 7";
    expect(await deskhand.cli(["task", "exec", id, "--", "sh", "-c", script])).toEqual({
      code: 7,
      stdout: expect.stringMatching(/\/repos\/shop\n$/),
      stderr: expect.stringContaining("No such file"),
    });
    expect((await deskhand.cli(["task", "exec", id, "--", "echo", "--json", "-h", ""])).stdout).toBe("--json -h \n");

    const start = (...command: string[]) =>
      spawn(process.execPath, [BIN, "task", "exec", id, "--", ...command], { env: deskhand.env });
    const bytes = randomBytes(20_000_000);
    const cat = start("cat");
    cat.stdin.end(bytes);
    expect((await buffer(cat.stdout)).equals(bytes)).toBe(true);
    // Its input stays open, as a script's often does.
    expect(await once(start("true"), "exit")).toEqual([0, null]);

    const pipe = ["-c", '"$0" "$1" task exec "$2" -- yes </dev/null | head -n 1', process.execPath, BIN, id];
    expect(await promisify(execFile)("sh", pipe, { env: deskhand.env })).toEqual({ stdout: "y\n", stderr: "" });
  });

  await test.step("a screenshot is of the project's size", async () => {
    const file = join(deskhand.folder, "desktop.png");
    await deskhand.json("task", "screenshot", id, file);
    const png = readFileSync(file);
    expect([png.toString("latin1", 1, 4), png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual(["PNG", 1600, 1000]);
  });

  expect((await deskhand.json("task", "sleep", id)).sandbox.state).toBe("sleeping");
  expect((await deskhand.json("task", "stop", id)).sandbox.state).toBe("stopped");
  expect(await deskhand.json("task", "merge", id, "--squash")).toMatchObject({ stage: "done" });
  expect(second.read("main", "NOTE.txt")).toBe("two\n");
  expectRefusal(await deskhand.cli(["task", "exec", id, "--", "true"]), /sandbox/);
});

test("any text goes in and comes out whole, and cannot control the terminal @long", async ({ deskhand }) => {
  const { name } = await deskhand.addProject();
  const large = `\u001B]52;c;eA==\u0007\n${"日本語 ".repeat(200_000)}`;
  for (const text of ["- a list", "--force is broken", "$HOME `id`", large]) {
    const args = ["--json", "task", "new", name, text === large ? "-" : text, "--backlog"];
    const { id } = JSON.parse((await deskhand.cli(args, { input: large })).stdout);
    expect(await deskhand.json("task", "thread", id)).toMatchObject([{ seq: 1, kind: "message", text }]);
    expect((await deskhand.cli(["task", "thread", id])).stdout).not.toContain("\u001B");
  }
  const [newest, ...others] = await deskhand.json("task", "list", "--project", name);
  expectRefusal(await deskhand.cli(["task", "delete", newest.id]), /--yes/);
  await deskhand.json("task", "delete", newest.id, "--yes");
  expect(await deskhand.json("task", "list")).toEqual(others);
});

test("the example's YAML applies once, and a changed project exports and applies again", async ({ deskhand }) => {
  const example = join(assets.example, "project.yaml");
  const { name, created, warnings } = await deskhand.json("apply", "-f", example);
  expect([created, warnings]).toEqual([true, []]);
  expect((await deskhand.cli(["apply", "-f", example])).stdout).toMatch(/^No changes/);

  const changed = await deskhand.json("project", "set", name, "cpus=1.5", "limit.review=", "variable.KEY=a=b");
  expect(changed.settings).toMatchObject({ cpus: 1.5, wipLimits: { planning: 3, review: null } });
  expect(changed.settings.variables).toContainEqual({ name: "KEY", value: "a=b" });
  const { stdout: yaml } = await deskhand.cli(["project", "export", name]);
  const file = join(deskhand.folder, "saved-by-notepad.yaml");
  writeFileSync(file, `\uFEFF${yaml.replaceAll("\n", "\r\n")}`, "utf16le");
  expect(await deskhand.json("apply", "-f", file)).toMatchObject({ changes: [] });

  const input = yaml.replace("cpus: 1.5", "cpus: lots");
  expectRefusal(await deskhand.cli(["apply", "-f", "-"], { input }), /line \d+, spec\.sandbox\.cpus: .*"lots"/);
});

test("each mistake gets one clear line, and leaves nothing half-made", async ({ deskhand }) => {
  const refused = async (args: string, cause: RegExp, options?: Parameters<TestServer["cli"]>[1]) =>
    expectRefusal(await deskhand.cli(args.split(" "), options), cause);
  const elsewhere = join(deskhand.folder, "elsewhere");

  await refused("tsak list", /unknown command 'tsak'.*task/);
  await refused("task", /Name a command.*new, list/);
  await refused("task new shop text --no-plam", /unknown option '--no-plam'/);
  await refused("task new shop some words", /quotes/);
  await refused("task wait nothing", /no task "nothing"/);
  await refused("apply -f missing.yaml", /missing\.yaml.*no such file/);
  await refused("task list", /No Deskhand server is running/, { env: { DESKHAND_HOME: elsewhere } });
  await refused("task list", /refused the token/, { env: { DESKHAND_URL: deskhand.url, DESKHAND_TOKEN: "wrong" } });
  await refused("serve", /port.*in use/i, { env: { DESKHAND_HOME: elsewhere } });
  const noEngine = { DESKHAND_HOME: elsewhere, DESKHAND_PORT: "0", DOCKER_HOST: `unix://${elsewhere}.sock` };
  for (const command of ["serve", "doctor"]) await refused(command, /engine.*does not answer/, { env: noEngine });
  expect(existsSync(elsewhere)).toBe(false);

  const host = await startHttpHost(dirname(deskhand.upstream().path), { token: "right" });
  const provider = createServer((_, response) => response.writeHead(401).end("{}"));
  await once(provider.listen(0, "127.0.0.1"), "listening");
  try {
    const address = `http://127.0.0.1:${(provider.address() as AddressInfo).port}`;
    await refused(`provider add anthropic --base-url ${address} --key-file -`, /key/, { input: "wrong" });
    await refused("project add shop example/shop", /not a repository's address/);
    await refused("project add shop --agent hal", /"hal"/);
    const add = `project add shop ${host.url("shop.git")} --token-file -`;
    await refused(add, /refused the token/, { input: "wrong" });
    expect(await deskhand.json("project", "list")).toEqual([]);
    expect(await deskhand.json("provider", "list")).toMatchObject([{ name: "scripted" }]);
    expect(readdirSync(join(deskhand.home, "mirrors")).filter((name) => name.endsWith(".git"))).toEqual([]);
    expect(await deskhand.cli(add.split(" "), { input: "right\n" })).toMatchObject({ code: 0 });
  } finally {
    provider.close();
    await host.close();
  }
});

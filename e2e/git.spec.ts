import { mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test as base, expect } from "@playwright/test";
import pg from "pg";
import { createWorkspace } from "../desktop-image/src/worker/workspace/workspace.ts";
import { createDb, type Db } from "../orchestrator/src/base/db/db.ts";
import { migrate } from "../orchestrator/src/base/db/migrate.ts";
import { readSettings } from "../orchestrator/src/base/settings/settings.ts";
import { ensureServer, stopServer } from "../orchestrator/src/host/postgres/server.ts";
import { createRig, type Rig, workIn } from "../orchestrator/src/services/git/testing/rig.ts";
import { startSshHost } from "../orchestrator/src/services/git/testing/ssh-host.ts";
import { largeFilePath, type TestUpstream } from "../orchestrator/src/services/git/testing/upstream.ts";
import type { RepositoryRow } from "../orchestrator/src/work/projects/tables.ts";

// A sandbox's workspace against the orchestrator's git service, in one process: many cases, and no container for each.

const test = base.extend<{ rig: Rig }, { db: Db }>({
  db: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const home = await mkdtemp(join(tmpdir(), "deskhand-git-db-"));
      const pool = new pg.Pool(await ensureServer({ home, cache: readSettings(process.env).cache, durable: false }));
      await migrate(pool);
      await use(createDb(pool.on("error", () => {})));
      await pool.end();
      await stopServer(home);
      await rm(home, { recursive: true, force: true });
    },
    { scope: "worker", timeout: 120_000 },
  ],
  rig: async ({ db }, use) => {
    const rig = await createRig(db);
    await use(rig);
    await rig.close();
  },
});

const LFS = { ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n" };
const TOKEN = { credential: { kind: "token", token: "s3cret-token" } } as const;

/** A new volume, for a new task unless one is given. */
async function sandbox(rig: Rig, repositories: RepositoryRow[], given?: Awaited<ReturnType<Rig["addTask"]>>) {
  const task = given ?? (await rig.addTask());
  const home = await mkdtemp(join(rig.folder, "home-"));
  const notices: string[] = [];
  const workspace = createWorkspace({
    assignment: { ...task, repositories, author: { name: "Ada", email: "ada@example.com" }, files: [] },
    home,
    gitUrl: task.gitUrl,
    emit: (event) => event.type === "notice" && notices.push(event.text),
  });
  await workspace.prepare(async () => {});
  return {
    task,
    home,
    notices,
    workspace,
    agent: workIn(workspace.directory, home),
    planner: workIn(join(home, "specs", task.planFolder), home),
    read: (path: string) => readFile(join(workspace.directory, path), "utf8"),
    landed: () => expect.poll(task.pushes, { timeout: 30_000 }).toEqual([]),
  };
}

async function addSubmodule(parent: TestUpstream, entries: [path: string, url: string, commit: string | null][]) {
  const declared = entries.map(([path, url]) => `[submodule "${path}"]\npath = ${path}\nurl = ${url}\n`).join("");
  const pins = entries.map(([path, , commit]) => [path, { submodule: commit ?? "" }]);
  return parent.commit("main", { ".gitmodules": declared, ...Object.fromEntries(pins) });
}

async function storedText(upstream: TestUpstream, branch: string, path: string) {
  const oid = /sha256:(\w+)/.exec((await upstream.read(branch, path)) ?? "")?.[1] ?? "";
  return readFile(largeFilePath(upstream.path, oid), "utf8");
}

async function expectNowhereIn(folder: string, text: string) {
  for (const entry of await readdir(folder, { recursive: true, withFileTypes: true })) {
    if (entry.isFile()) expect(await readFile(join(entry.parentPath, entry.name), "latin1")).not.toContain(text);
  }
}

test("plain fetch, pull and push work from the start, and a new volume continues the branch", async ({ rig }) => {
  const upstream = await rig.upstream("shop.git", { branch: "feature" });
  const repositories = [await rig.attach(upstream.path)];
  const { task, agent, workspace, landed } = await sandbox(rig, repositories);
  for (const command of ["fetch", "pull", "push"]) await agent.git(command);
  await upstream.commit("feature", { rewritten: "r" }, { onto: null });
  await rig.git.refresh(rig.projectId);
  expect(await workspace.beforeTurn()).toEqual([]);
  expect(await workspace.publish()).toEqual({ changed: false });

  const commit = await agent.commit({ a: "a" });
  await agent.git("push");
  await landed();
  expect(await upstream.head(task.branch)).toBe(commit);
  const next = await sandbox(rig, repositories, task);
  expect(await next.agent.git("rev-parse", "HEAD")).toBe(commit);
  expect(await next.workspace.publish()).toEqual({ changed: true });
});

test("in an empty repository, the work becomes the first commit", async ({ rig }) => {
  const upstream = await rig.upstream("shop.git", { files: null });
  const { task, agent, planner, workspace, landed, notices } = await sandbox(rig, [await rig.attach(upstream.path)]);
  expect(await workspace.beforeTurn()).toEqual([]);
  expect(await workspace.publish()).toEqual({ changed: false });
  await planner.write({ "design.md": "d" });
  const commit = await agent.commit({ a: "a" });
  expect(await workspace.publish()).toEqual({ changed: true });
  await landed();
  expect(await upstream.git("rev-list", task.branch)).toBe(commit);
  expect(await upstream.read("helix-specs", `${task.planFolder}/design.md`)).toBe("d");
  expect(notices).toEqual([]);
});

test("five plans pushed at once all land, beside a startup script saved at the same time", async ({ rig }) => {
  const upstream = await rig.upstream("shop.git");
  const repository = await rig.attach(upstream.path);
  const five = await Promise.all([1, 2, 3, 4, 5].map(() => sandbox(rig, [repository])));
  for (const { planner } of five) await planner.write({ "design.md": "d" });
  await Promise.all([
    ...five.map(({ workspace }) => workspace.publish()),
    rig.git.commitSpecs(repository, { files: { ".helix/startup.sh": "true\n" }, message: "Save" }),
  ]);
  for (const { landed } of five) await landed();
  expect((await upstream.git("ls-tree", "-r", "--name-only", "helix-specs")).split("\n")).toEqual(
    [".helix/startup.sh", ...five.map(({ task }) => `${task.planFolder}/design.md`)].sort(),
  );
  expect(five.flatMap(({ notices }) => notices)).toEqual([]);
  expect((await Promise.all(five.map(({ workspace }) => workspace.beforeTurn()))).flat()).toEqual([]);
});

test("work that has parted from someone else's commit survives the volume, and is then merged", async ({ rig }) => {
  const upstream = await rig.upstream("shop.git");
  const repositories = [await rig.attach(upstream.path)];
  const { task, agent, workspace, landed } = await sandbox(rig, repositories);
  await upstream.commit(task.branch, { theirs: "t" }, { onto: await upstream.head("main") });
  const commit = await agent.commit({ ours: "o" });
  await workspace.publish();
  await expect.poll(task.states, { timeout: 30_000 }).toEqual(["refused"]);

  const next = await sandbox(rig, repositories, task);
  expect(await next.agent.git("rev-parse", "HEAD")).toBe(commit);
  expect(await next.workspace.beforeTurn()).toEqual([expect.stringContaining("git pull")]);
  await next.agent.git("pull");
  await next.workspace.publish();
  await landed();
  expect(await upstream.git("ls-tree", "--name-only", task.branch)).toBe("README.md\nours\ntheirs");
});

test("publishing throws while the link is down, and a turn can still begin", async ({ rig }) => {
  const upstream = await rig.upstream("shop.git");
  const { agent, workspace } = await sandbox(rig, [await rig.attach(upstream.path)]);
  await agent.commit({ a: "a" });
  await rig.cleanups.pop()?.();
  await expect(workspace.publish()).rejects.toThrow("unable to access");
  expect(await workspace.beforeTurn()).toContainEqual(expect.stringContaining("could not be fetched"));
});

test("submodules are there, nested and relative, and a token goes only to attached repositories", async ({ rig }) => {
  const [closed, open] = [await rig.httpHost({ token: TOKEN.credential.token }), await rig.httpHost()];
  const moved = await rig.httpHost();
  moved.redirectTo = `http://${open.authority}`;
  await rig.restart({ privateHosts: [closed, open, moved].map(({ authority }) => authority) });
  const [shop, lib, theme, icons, secret] = await Promise.all([
    rig.upstream("shop.git"),
    rig.upstream("lib.git"),
    rig.upstream("theme.git"),
    rig.upstream("icons.git"),
    rig.upstream("secret.git"),
  ]);
  const iconsAt = await icons.commit("main", { ...LFS, "logo.bin": await icons.largeFile("a logo") });
  const themeAt = await addSubmodule(theme, [["the icons", "../icons.git", iconsAt]]);
  const repositories = [
    await rig.attach(closed.url("shop.git"), TOKEN),
    await rig.attach(closed.url("lib.git"), TOKEN),
  ];
  const libAt = await lib.commit("main", { "lib.js": "newer than the mirror" });
  await addSubmodule(shop, [
    ["vendor/lib", "../lib.git", libAt],
    ["theme", moved.url("theme.git"), themeAt],
    ["secret", "../secret.git", await secret.head("main")],
  ]);
  await rig.git.refresh(rig.projectId);

  const { agent, read, home, notices, workspace } = await sandbox(rig, repositories);
  expect(notices).toEqual([expect.stringMatching(/shop\/secret could not be fetched.*Attach it to the project/)]);
  expect(await read("vendor/lib/lib.js")).toBe("newer than the mirror");
  expect(await read("theme/the icons/logo.bin")).toBe("a logo");
  expect(await workspace.publish()).toEqual({ changed: false });
  await agent.git("submodule", "update", "--init", "--recursive", "theme", "vendor/lib");
  const strangers = [...open.requests, ...moved.requests, ...closed.requests.filter(({ path }) => /secret/.test(path))];
  expect(new Set(strangers.map(({ password }) => password))).toEqual(new Set([null]));
  await expectNowhereIn(home, TOKEN.credential.token);
  await expect(agent.git("-C", "vendor/lib", "push", "origin", "HEAD:refs/heads/x")).rejects.toThrow(
    "not push to a submodule",
  );
});

test("a submodule cannot name a path or a private address, and the agent cannot add one", async ({ rig }) => {
  const [unlisted, listed] = [await rig.httpHost(), await rig.httpHost()];
  await rig.restart({ privateHosts: [listed.authority] });
  listed.redirectTo = `http://${unlisted.authority}`;
  const [shop, other, lib] = await Promise.all([
    rig.upstream("shop.git"),
    rig.upstream("other.git"),
    rig.upstream("lib.git"),
  ]);
  const pin = await other.head("main");
  await addSubmodule(shop, [
    ["attached", "../lib.git", await lib.head("main")],
    ["a-path", other.path, pin],
    ["b-relative", "../other.git", pin],
    ["c-private", unlisted.url("other.git"), pin],
    ["d-redirected", listed.url("other.git"), pin],
  ]);
  const { task, agent, read, notices, landed } = await sandbox(rig, [
    await rig.attach(shop.path),
    await rig.attach(lib.path),
  ]);
  expect(await read("attached/README.md")).toBe("hello\n");
  expect(notices.toSorted()).toEqual(
    ["path on the server", "path on the server", "private address", "private address"].map((why) =>
      expect.stringContaining(why),
    ),
  );
  expect(unlisted.requests).toEqual([]);

  await agent.commit({ ".gitmodules": `[submodule "new"]\npath = new\nurl = ${listed.url("other.git")}\n` });
  await agent.git("push");
  await landed();
  const url = `${task.gitUrl}/shop.git/modules/${Buffer.from("new").toString("hex")}`;
  await expect(agent.git("ls-remote", url)).rejects.toThrow("not on the base branch");
});

for (const transport of ["HTTP", "SSH", "a path"]) {
  test(`large files come down and go up over ${transport}, with no credential inside`, async ({ rig }) => {
    const upstream = await rig.upstream("shop.git");
    await upstream.commit("main", { ...LFS, "old.bin": await upstream.largeFile("old content") });
    const host = await rig.httpHost({ token: TOKEN.credential.token });
    const overSsh = async () => {
      const ssh = await startSshHost(join(rig.folder, "ssh"));
      rig.cleanups.push(ssh.close);
      const header = { Authorization: `Basic ${btoa(`pat:${host.token}`)}` };
      await ssh.addCommand(
        "git-lfs-authenticate",
        `echo '${JSON.stringify({ href: host.url("shop.git/info/lfs"), header })}'`,
      );
      return rig.attach(ssh.url(upstream.path), { credential: { kind: "ssh", privateKey: ssh.privateKey } });
    };
    const repository = await (transport === "SSH"
      ? overSsh()
      : transport === "HTTP"
        ? rig.attach(host.url("shop.git"), TOKEN)
        : rig.attach(upstream.path));

    const { task, agent, read, home, workspace, landed, notices } = await sandbox(rig, [repository]);
    expect(await read("old.bin")).toBe("old content");
    expect(await workspace.publish()).toEqual({ changed: false });
    await agent.commit({ "typed.bin": "pushed by the agent" });
    await agent.git("push");
    await agent.commit({ "left.bin": "pushed for it" });
    await workspace.publish();
    await landed();
    expect(await storedText(upstream, task.branch, "typed.bin")).toBe("pushed by the agent");
    expect(await storedText(upstream, task.branch, "left.bin")).toBe("pushed for it");
    expect(notices).toEqual([]);
    await expectNowhereIn(home, TOKEN.credential.token);
    await expectNowhereIn(home, btoa(`pat:${host.token}`));
  });
}

test("a large file that is missing, or at a private address, is named and the task goes on", async ({ rig }) => {
  const elsewhere = await rig.httpHost();
  const [shop, lib] = await Promise.all([rig.upstream("shop.git"), rig.upstream("lib.git")]);
  const lost = await lib.largeFile("only in lib");
  await shop.commit("main", { ...LFS, "lost.bin": lost, "kept.bin": await shop.largeFile("kept") });
  await lib.commit("main", {
    ...LFS,
    "a.bin": lost,
    ".lfsconfig": `[lfs]\nurl = ${elsewhere.url("lib.git/info/lfs")}\n`,
  });
  const { read, notices } = await sandbox(rig, [await rig.attach(shop.path), await rig.attach(lib.path)]);
  expect([await read("kept.bin"), await read("lost.bin")]).toEqual(["kept", lost]);
  expect(notices.toSorted()).toEqual([
    expect.stringMatching(/files of lib .*private address/),
    expect.stringMatching(/files of shop .*does not have this file/),
  ]);
  expect(elsewhere.requests).toEqual([]);
});

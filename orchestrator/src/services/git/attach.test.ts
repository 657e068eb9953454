import { execFileSync } from "node:child_process";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "vitest";
import { upstreamRef } from "./context/git.ts";
import { test } from "./testing/fixture.ts";
import { workIn } from "./testing/rig.ts";
import { makeKey, startSshHost } from "./testing/ssh-host.ts";
import { plainGit } from "./testing/upstream.ts";

const filesUnder = async (folder: string) =>
  (await readdir(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

test("the base branch is upstream's default, whatever its name, and a likely one when HEAD dangles", async ({
  rig,
}) => {
  const odd = await rig.upstream("odd.git", { branch: "release/été-#1" });
  await odd.commit("main", { a: "a" });
  expect((await rig.attach(odd.path)).baseBranch).toBe("release/été-#1");

  const dangling = await rig.upstream("dangling.git", { branch: "gone", files: null });
  for (const branch of ["alpha", "helix-specs", "master"]) await dangling.commit(branch, { a: "a" });
  expect((await rig.attach(`file://${dangling.path}`)).baseBranch).toBe("master");

  const empty = await rig.upstream("empty.git", { branch: "trunk", files: null });
  expect((await rig.attach(empty.path)).baseBranch).toBe("trunk");
});

test("each way of failing gets its own message, and leaves nothing behind", async ({ rig }) => {
  const { path } = await rig.upstream("shop.git");
  const host = await rig.httpHost({ token: "right" });
  const token = (text: string) => ({ credential: { kind: "token" as const, token: text } });
  const url = host.url("shop.git");

  await expect(rig.attach(url)).rejects.toThrow(/^127.0.0.1 asks for a token for shop.*--token-file/);
  await expect(rig.attach(url, token("wrong"))).rejects.toThrow("127.0.0.1 refused the token for shop. Give one");
  await expect(rig.attach(url, token("a\nb"))).rejects.toThrow("line break");
  await expect(rig.attach(host.url("nope.git"), token("right"))).rejects.toThrow("has no repository at");
  await expect(rig.attach(path, { baseBranch: "dev" })).rejects.toThrow('shop has no branch "dev". It has: main.');
  await expect(rig.attach(path, { baseBranch: "--force" })).rejects.toThrow("not a valid name");
  await expect(rig.attach(path, { baseBranch: "helix-specs" })).rejects.toThrow("holds the plans");
  await expect(rig.attach(rig.userHome)).rejects.toThrow("The server has no git repository at");
  await expect(rig.attach(join(rig.folder, "missing"))).rejects.toThrow("The server has no git repository at");
  host.isDown = true;
  await expect(rig.attach(url, token("right"))).rejects.toThrow(/Could not reach shop.*503/);
  expect(await readdir(join(rig.home, "mirrors"), { recursive: true })).toEqual([".tmp"]);
});

test("a token is in no file, and does not follow a redirect to another host", async ({ rig }) => {
  await rig.upstream("shop.git");
  const token = "s3cret $x 'q' \\n %s";
  const host = await rig.httpHost({ token });
  const repository = await rig.attach(`http://pat:${encodeURIComponent(token)}@${host.authority}/shop.git`);
  expect(repository.url).toBe(host.url("shop.git"));
  for (const file of await filesUnder(rig.home)) expect(await readFile(file, "latin1")).not.toContain("s3cret");

  const other = await rig.httpHost({ token });
  host.redirectTo = `http://${other.authority}`;
  await rig.git.refresh(rig.projectId);
  expect(new Set(other.requests.map(({ password }) => password))).toEqual(new Set([null]));
  expect((await rig.reload(repository)).problem).toContain("refused the token");
});

test("with no credential the server user's helper is used, but none of their other settings", async ({ rig }) => {
  const upstream = await rig.upstream("shop.git");
  const host = await rig.httpHost({ token: "mine" });
  const helper = '"!f() { echo username=pat; echo password=mine; }; f"';
  await writeFile(join(rig.userHome, ".gitconfig"), `[credential]\nhelper = ${helper}\n[push]\ngpgSign = true\n`);
  const repository = await rig.attach(host.url("shop.git"));
  const head = await rig.git.commitSpecs(repository, { files: { a: "a" }, message: "Add a" });
  expect(await upstream.head("helix-specs")).toBe(head);

  const wrong = { credential: { kind: "token" as const, token: "wrong" } };
  await expect(rig.git.verify(repository, wrong)).rejects.toThrow("refused the token");
});

test("SSH takes a pasted key, trusts the host on first use, and notices a changed one", async ({ rig }) => {
  const upstream = await rig.upstream("shop.git");
  const host = await startSshHost(join(rig.folder, "ssh"));
  rig.cleanups.push(host.close);
  const attach = (privateKey: string) =>
    rig.attach(host.url(upstream.path), { credential: { kind: "ssh", privateKey } });
  const spare = join(rig.folder, "spare");
  await expect(attach(await makeKey(spare))).rejects.toThrow("refused the SSH key");
  await expect(attach(await readFile(`${spare}.pub`, "utf8"))).rejects.toThrow("not a private SSH key");
  await expect(attach(await makeKey(spare, "sesame"))).rejects.toThrow("has a passphrase");

  const repository = await attach(host.privateKey.trim().replaceAll("\n", "\r\n  "));
  const head = await rig.git.commitSpecs(repository, { files: { a: "a" }, message: "Add a" });
  expect(await upstream.head("helix-specs")).toBe(head);
  for (const file of await filesUnder(rig.home)) expect(await readFile(file, "latin1")).not.toContain("PRIVATE KEY");

  await host.changeHostKey();
  await rig.git.refresh(rig.projectId);
  expect((await rig.reload(repository)).problem).toContain(`remove its line from ${join(rig.home, "known_hosts")}`);
});

test("a refresh fetches once for all who wait, and records a problem rather than throwing", async ({ rig }) => {
  const upstream = await rig.upstream("shop.git");
  const host = await rig.httpHost();
  const repository = await rig.attach(host.url("shop.git"));
  const since = new Date(Date.now() - 1);
  await upstream.commit("helix-specs", { "design/tasks/000007_a/tasks.md": "", ".helix/startup.sh": "true\n" });
  host.requests.length = 0;
  await Promise.all([1, 2, 3].map(() => rig.git.refresh(rig.projectId, { since })));
  await rig.git.refresh(rig.projectId, { since });
  expect(host.requests.filter(({ path }) => path.includes("info/refs"))).toHaveLength(1);
  expect(rig.changes).toContainEqual({ type: "changed", topic: "startup", id: rig.projectId });
  expect(await rig.git.highestTaskNumber(rig.projectId)).toBe(7);

  await upstream.commit("feature/000012-b", { b: "b" });
  host.isDown = true;
  await rig.git.refresh(rig.projectId);
  expect((await rig.reload(repository)).problem).toContain("503");
  host.isDown = false;
  await rig.restart({ fetchSeconds: 0.05 });
  await expect.poll(async () => (await rig.reload(repository)).problem).toBeNull();
  expect(await rig.git.highestTaskNumber(rig.projectId)).toBe(12);
});

test("a new base branch is checked upstream and fetched", async ({ rig }) => {
  const upstream = await rig.upstream("shop.git");
  const repository = await rig.attach(upstream.path);
  await expect(rig.git.verify(repository, { baseBranch: "dev" })).rejects.toThrow("has no branch");
  const commit = await upstream.commit("dev", { "[a] *.txt": "odd\n", "a b/c": "" });
  await rig.git.verify(repository, { baseBranch: "dev" });
  expect(await rig.git.resolve(repository, upstreamRef("dev"))).toBe(commit);
  expect(await rig.git.readFile(repository, commit, "[a] *.txt")).toBe("odd\n");
  expect(await rig.git.readFile(repository, commit, "a b/c")).toBe("");
  expect(await rig.git.readFile(repository, commit, "a b")).toBeNull();
  expect(await rig.git.readFile(repository, "refs/heads/none", "a b/c")).toBeNull();
});

test("a checkout on the server is updated along with its branch, unless it has changes", async ({ rig }) => {
  const person = workIn(join(rig.folder, "shop"));
  await mkdir(person.path);
  await person.git("init", "--initial-branch=main");
  await person.commit({ a: "one\n" });
  const repository = await rig.attach(person.path);
  const clone = await (await rig.addTask()).clone("shop");
  const commit = await clone.commit({ a: "two\n" });
  await clone.git("push");

  await person.write({ a: "draft\n" });
  expect(await rig.git.pushUpstream(repository, commit, "main")).toEqual({
    kind: "refused",
    reason: expect.stringContaining("Commit or stash them there"),
  });
  await person.git("stash");
  expect(await rig.git.pushUpstream(repository, commit, "main")).toEqual({ kind: "ok" });
  expect(await readFile(join(person.path, "a"), "utf8")).toBe("two\n");
});

test("a repository stays its owner's, whoever that is", async ({ rig }) => {
  const upstream = await rig.upstream("shop.git");
  // Only root can give a folder away; for anyone else the owner is the server's user.
  const owner = String(process.getuid?.() || 65_534);
  execFileSync("chown", ["-R", owner, upstream.path]);
  const repository = await rig.attach(upstream.path);
  const head = await rig.git.commitSpecs(repository, { files: { a: "a" }, message: "Add a" });
  expect(await upstream.head("helix-specs")).toBe(head);
  expect(execFileSync("find", [upstream.path, "!", "-user", owner], { encoding: "utf8" })).toBe("");
});

test.for(["shallow", "sha256"])("a %s repository can be cloned and pushed to", async (kind, { rig }) => {
  const full = await rig.upstream("full.git", { format: kind === "sha256" ? kind : "sha1" });
  await full.commit("main", { b: "b" });
  const path = join(rig.folder, "shop.git");
  await plainGit(rig.folder, [
    "clone",
    "--bare",
    ...(kind === "shallow" ? ["--depth=1"] : []),
    `file://${full.path}`,
    path,
  ]);
  await rig.attach(path);
  const task = await rig.addTask();
  const clone = await task.clone("shop");
  const commit = await clone.commit({ c: "c" });
  await clone.git("push");
  await expect.poll(task.pushes).toEqual([]);
  expect((await plainGit(path, ["rev-parse", task.branch])).trim()).toBe(commit);
});

test("start-up removes a mirror that was never attached, and a fetch remakes one that went missing", async ({
  rig,
}) => {
  const upstream = await rig.upstream("shop.git");
  const repository = await rig.attach(upstream.path);
  await rig.git.attach({ id: "halfway", url: upstream.path });
  await rig.restart();
  expect(await readdir(join(rig.home, "mirrors"))).toEqual([`${repository.id}.git`]);

  await rm(rig.git.mirrorPath(repository.id), { recursive: true });
  await rig.git.refresh(rig.projectId);
  expect(await rig.git.readFile(repository, upstreamRef("main"), "README.md")).toBe("hello\n");
  await rig.git.detach(repository.id);
  expect(await readdir(join(rig.home, "mirrors"))).toEqual([".tmp"]);
});

test("many small packs are folded into one, and what no ref reaches is kept", async ({ rig }) => {
  const mirror = rig.git.mirrorPath((await rig.attach((await rig.upstream("shop.git")).path)).id);
  let blob = "";
  for (let count = 0; count < 40; count++) {
    blob = await plainGit(mirror, ["hash-object", "-w", "--stdin"], { input: `blob ${count}` });
    await plainGit(mirror, ["pack-objects", "objects/pack/pack"], { input: blob });
  }
  await plainGit(mirror, ["prune-packed"]);
  await rig.restart({ fetchSeconds: 0.05 });
  await expect.poll(() => plainGit(mirror, ["count-objects", "-v"])).toContain("packs: 1\n");
  expect(await plainGit(mirror, ["cat-file", "blob", blob.trim()])).toBe("blob 39");
});

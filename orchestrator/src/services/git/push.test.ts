import { randomBytes } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { eq } from "drizzle-orm";
import { expect } from "vitest";
import { takeEpoch } from "../../work/aggregate/epoch.ts";
import { upstreamRef, workRef } from "./context/git.ts";
import { branches } from "./core/tables.ts";
import { test } from "./testing/fixture.ts";
import type { Rig } from "./testing/rig.ts";
import { plainGit } from "./testing/upstream.ts";

async function begin(rig: Rig, { withToken = true } = {}) {
  const upstream = await rig.upstream("shop.git");
  const host = await rig.httpHost({ token: "first", isPublic: true });
  const repository = await rig.attach(
    host.url("shop.git"),
    withToken ? { credential: { kind: "token", token: "first" } } : {},
  );
  const task = await rig.addTask();
  return { upstream, host, repository, task, clone: await task.clone("shop") };
}

test("commits reach upstream, and the task may rewrite its own", async ({ rig }) => {
  const { upstream, repository, task, clone } = await begin(rig);
  await clone.git("pull");
  await clone.git("push", "origin", "HEAD");
  expect(await upstream.head(task.branch)).toBeNull();

  // Large enough for git to send it in chunks, after a probe.
  const first = await clone.commit({ 'naïve "name".bin': randomBytes(3_000_000) });
  await clone.git("push");
  expect(await rig.git.resolve(repository, workRef(task.branch))).toBe(first);
  await expect.poll(task.pushes).toEqual([]);
  expect(await upstream.head(task.branch)).toBe(first);
  expect(rig.changes).toContainEqual({ type: "task", taskId: task.id });

  const amended = await clone.commit({ a: "a" }, "--amend");
  await clone.git("push", "--force");
  await expect.poll(task.pushes).toEqual([]);
  expect(await upstream.head(task.branch)).toBe(amended);
  expect(task.heard("agent")).toEqual([]);
});

test("a branch with no commits of its own is not pushed", async ({ rig }) => {
  const { upstream, task, clone } = await begin(rig);
  await upstream.commit("main", { b: "b" });
  await rig.git.refresh(rig.projectId);
  await clone.git("pull", "origin", "main");
  await clone.git("push");
  await expect.poll(task.pushes).toEqual([]);
  expect(await upstream.head(task.branch)).toBeNull();
});

test("a task may push only its own branch, and is told why", async ({ rig }) => {
  const { upstream, repository, task, clone } = await begin(rig);
  const other = await rig.addTask();
  const commit = await clone.commit({ a: "a" });
  await clone.git("tag", "v1");
  await expect(clone.git("push", "origin", "HEAD:main")).rejects.toThrow(`git push origin HEAD:${task.branch}`);
  await expect(clone.git("push", "origin", `HEAD:${other.branch}`)).rejects.toThrow("only its own branch");
  await expect(clone.git("push", "origin", "HEAD:refs/upstream/main")).rejects.toThrow("only its own branch");
  await expect(clone.git("push", "origin", "v1")).rejects.toThrow("may not push tags");
  await expect(clone.git("push", "origin", `:${task.branch}`)).rejects.toThrow("may not delete");
  expect(await rig.git.resolve(repository, commit)).toBeNull();
  expect(task.heard("person")).toHaveLength(3);

  await expect(clone.git("push", "--tags", "origin", "HEAD")).rejects.toThrow("may not push tags");
  await expect.poll(task.pushes).toEqual([]);
  expect(await upstream.git("for-each-ref", "--format=%(refname:short)")).toBe(`${task.branch}\nmain`);
  await expect(clone.git("ls-remote", `${task.gitUrl}/other.git`)).rejects.toThrow("no such repository");
});

test("a malformed object is refused", async ({ rig }) => {
  const { task, clone } = await begin(rig);
  const input = `tree ${await clone.git("write-tree")}\nauthor nobody\ncommitter nobody\n\nBad\n`;
  const bad = await plainGit(clone.path, ["hash-object", "-w", "--literally", "-t", "commit", "--stdin"], { input });
  await expect(clone.git("push", "origin", `+${bad.trim()}:${task.branch}`)).rejects.toThrow("failed git's checks");
  expect(await task.pushes()).toEqual([]);
});

test("a link that was taken over cannot push", async ({ rig, db }) => {
  const { repository, task, clone } = await begin(rig);
  await clone.commit({ a: "a" });
  await takeEpoch(db, task.id);
  await expect(clone.git("push")).rejects.toThrow("A newer link");
  expect(await rig.git.resolve(repository, workRef(task.branch))).toBeNull();
});

test("in an empty repository, the work becomes the first commit", async ({ rig }) => {
  const upstream = await rig.upstream("shop.git", { files: null });
  const repository = await rig.attach(upstream.path);
  const task = await rig.addTask();
  const clone = await task.clone("shop");
  const commit = await clone.commit({ a: "a" });
  await clone.git("push", "origin", "HEAD");
  await expect.poll(task.pushes).toEqual([]);
  expect(await rig.git.forkPoint(repository, commit)).toBeNull();
  expect(await rig.git.pushUpstream(repository, commit, "main")).toEqual({ kind: "ok" });
  expect(await upstream.git("rev-list", "main")).toBe(commit);
});

test("after the base is force-pushed, the work is intact and starts where it did", async ({ rig }) => {
  const { upstream, repository, task, clone } = await begin(rig);
  const start = await upstream.head("main");
  const commit = await clone.commit({ a: "a" });
  for (const text of ["one", "two"]) {
    await upstream.commit("main", { other: text }, { onto: null });
    await rig.git.refresh(rig.projectId);
  }
  await clone.git("push");
  await expect.poll(task.pushes).toEqual([]);
  expect(await upstream.head(task.branch)).toBe(commit);
  expect(await rig.git.forkPoint(repository, commit)).toBe(start);
  expect(await rig.git.pushUpstream(repository, commit, "main")).toMatchObject({ kind: "moved" });
});

test("someone else's commit on the working branch is never overwritten", async ({ rig }) => {
  const { upstream, task, clone } = await begin(rig);
  const first = await clone.commit({ a: "a" });
  await clone.git("push");
  await expect.poll(task.pushes).toEqual([]);
  const theirs = await upstream.commit(task.branch, { theirs: "t" });

  // The mirror has not seen it yet, so this is accepted.
  await clone.commit({ b: "b" });
  await clone.git("push", "--force");
  await expect.poll(task.states).toEqual(["refused"]);
  expect(task.heard("agent")).toEqual([expect.stringContaining(`git pull --no-rebase origin ${task.branch}`)]);
  await expect(clone.git("push", "--force")).rejects.toThrow("never overwritten");
  await expect.poll(task.states).toEqual(["refused"]);
  expect(await upstream.head(task.branch)).toBe(theirs);

  await clone.git("pull", "--no-rebase");
  await clone.git("push");
  await expect.poll(task.pushes).toEqual([]);
  expect(await upstream.git("ls-tree", "--name-only", task.branch)).toBe("README.md\na\nb\ntheirs");

  // Nor once it is buried under the task's own.
  await clone.git("reset", "--hard", first);
  await clone.commit({ c: "c" });
  await expect(clone.git("push", "--force")).rejects.toThrow("never overwritten");
  await expect.poll(task.states).toEqual(["refused"]);
  expect(await upstream.read(task.branch, "theirs")).toBe("t");
});

test("when the token expires, commits wait in the mirror for a new one", async ({ rig }) => {
  const { upstream, host, repository, task, clone } = await begin(rig);
  host.token = "second";
  const commit = await clone.commit({ a: "a" });
  await clone.git("push");
  await expect
    .poll(task.pushes)
    .toMatchObject([{ state: "needs_credential", reason: expect.stringContaining("Replace it") }]);
  await rig.git.refresh(rig.projectId);
  expect((await rig.reload(repository)).problem).toContain("refused the token");
  expect(await (await task.clone("shop")).git("rev-parse", "HEAD")).toBe(commit);
  expect(task.heard("agent")).toEqual([]);

  await rig.replaceCredential(repository, { kind: "token", token: "second" });
  await expect.poll(task.pushes).toEqual([]);
  expect(await upstream.head(task.branch)).toBe(commit);
  await expect.poll(async () => (await rig.reload(repository)).problem).toBeNull();
});

test("a public repository that cannot be written asks for a token", async ({ rig }) => {
  const { task, clone } = await begin(rig, { withToken: false });
  await clone.commit({ a: "a" });
  await clone.git("push");
  await expect.poll(task.states).toEqual(["needs_credential"]);
  expect(task.heard("person")).toEqual([expect.stringContaining("asks for a token for shop")]);
});

test("upstream's refusal reaches the agent, but not for ever", async ({ rig }) => {
  const { upstream, repository, task, clone } = await begin(rig);
  await upstream.onPush("echo 'Commit messages must name a ticket'; exit 1");
  for (const name of "abcde") {
    await clone.commit({ [name]: name });
    await clone.git("push");
    await expect.poll(task.states).toEqual(["refused"]);
  }
  expect(task.heard("agent")).toEqual(Array(3).fill(expect.stringContaining("must name a ticket")));

  const commit = await clone.git("rev-parse", "HEAD");
  await upstream.onPush("echo 'GH006: Protected branch update failed'; exit 1");
  expect(await rig.git.pushUpstream(repository, commit, "main")).toEqual({
    kind: "refused",
    reason: expect.stringContaining("The branch is protected"),
  });
  await upstream.onPush("exit 0");
  await rig.git.retryPushes({ taskId: task.id });
  await expect.poll(task.pushes).toEqual([]);
  expect(await upstream.head(task.branch)).toBe(commit);
});

test("retries end during an outage, and begin again when upstream answers", async ({ rig }) => {
  const { upstream, host, task, clone } = await begin(rig);
  await rig.restart();
  host.isDown = true;
  host.requests.length = 0;
  const commit = await clone.commit({ a: "a" });
  await clone.git("push");
  await expect.poll(task.states).toEqual(["refused"]);
  expect(host.requests).toHaveLength(3);

  host.isDown = false;
  await rig.git.refresh(rig.projectId);
  await expect.poll(task.pushes).toEqual([]);
  expect(await upstream.head(task.branch)).toBe(commit);
});

test("an accepted push is pending at once, and is finished after a kill", async ({ rig, db }) => {
  const { upstream, host, repository, task, clone } = await begin(rig);
  await rig.restart({ retryDelaysMs: [3_600_000] });
  host.isDown = true;
  const commit = await clone.commit({ a: "a" });
  await clone.git("push");
  expect(await task.states()).toEqual(["pending"]);

  // The worst instant: the row is written, no ref is, and git's locks are left.
  const mirror = rig.git.mirrorPath(repository.id);
  await rig.restart({}, async () => {
    host.isDown = false;
    await db.update(branches).set({ retryAt: null }).where(eq(branches.taskId, task.id));
    await plainGit(mirror, ["update-ref", "-d", workRef(task.branch)]);
    await mkdir(join(mirror, workRef("feature")), { recursive: true });
    for (const file of [workRef(task.branch), "packed-refs"]) await writeFile(join(mirror, `${file}.lock`), "");
  });
  expect(await rig.git.resolve(repository, workRef(task.branch))).toBe(commit);
  await expect.poll(task.pushes).toEqual([]);
  expect(await upstream.head(task.branch)).toBe(commit);

  // Another: upstream took the push, and nothing here was written. The commit is still the task's own to amend.
  await rig.restart({}, async () => {
    await db.update(branches).set({ state: "pending" }).where(eq(branches.taskId, task.id));
    await plainGit(mirror, ["update-ref", "-d", upstreamRef(task.branch)]);
  });
  const amended = await clone.commit({ b: "b" }, "--amend");
  await clone.git("push", "--force");
  await expect.poll(task.pushes).toEqual([]);
  expect(await upstream.head(task.branch)).toBe(amended);
});

test("a branch called feature does not stop a task", async ({ rig }) => {
  const { upstream, task: earlier, clone: earlierClone } = await begin(rig);
  await upstream.commit("feature", { f: "f" });
  await rig.git.refresh(rig.projectId);
  const task = await rig.addTask();
  expect(task.branch).toBe("feature-000002-work");
  const clone = await task.clone("shop");
  await clone.commit({ a: "a" });
  await clone.git("push");
  await expect.poll(task.pushes).toEqual([]);
  expect(await rig.git.highestTaskNumber(rig.projectId)).toBe(2);

  // A task that began before that branch keeps its work, and says what is in the way.
  await earlierClone.commit({ a: "a" });
  await earlierClone.git("push");
  await expect
    .poll(earlier.pushes)
    .toMatchObject([{ state: "refused", reason: expect.stringContaining("refs/heads/feature") }]);
});

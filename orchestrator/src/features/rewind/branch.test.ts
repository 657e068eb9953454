import type { SavedRepository } from "@deskhand/protocol/link";
import { expect } from "vitest";
import type { Db } from "../../base/db/db.ts";
import { manifestOf, savedRepository } from "../../services/checkpoints/testing/world.ts";
import { SPECS_BRANCH } from "../../services/git/context/git.ts";
import { recordRewind } from "../../services/git/pushes/rows.ts";
import { test } from "../../services/git/testing/fixture.ts";
import type { Rig } from "../../services/git/testing/rig.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { asPinned } from "../../work/tasks/repositories.ts";
import { planBranch } from "./branch.ts";
import { isChangedSince } from "./by-hand.ts";
import { planSpecs } from "./plan.ts";

const author = { name: "Deskhand Test", email: "test@example.com" };

/** A task that has pushed one commit, which is what it goes back to. */
async function begin(rig: Rig, db: Db) {
  const upstream = await rig.upstream("shop.git");
  const attached = await rig.attach(upstream.path);
  const task = await rig.addTask();
  const { branch } = task;
  const work = await task.clone("shop");
  async function push(files?: Record<string, string>): Promise<string> {
    if (files) await work.commit(files);
    await work.git("push", "origin", `HEAD:${branch}`);
    await expect.poll(task.states, { timeout: 30_000 }).not.toContain("pending");
    return work.git("rev-parse", "HEAD");
  }
  async function pull(from: string): Promise<void> {
    await rig.git.refresh(rig.projectId);
    await work.git("pull", "--no-rebase", "--no-edit", "origin", from);
  }
  const earlier = await push({ "own.txt": "one\n" });

  async function rewind(uncommitted: string[] = []) {
    await rig.git.refresh(rig.projectId);
    const repository = await asPinned(db, task.id, attached);
    const saved: SavedRepository = {
      ...{ path: "repos/shop", name: "shop", head: earlier, branch, pushed: earlier, bases: [earlier], pack: null },
      ...{ refs: [{ name: `refs/heads/${branch}`, commit: earlier }], deleted: uncommitted },
      ...{ staged: [], intended: [], files: [], gitFiles: [] },
    };
    const needs = { db, git: rig.git, checkpoints: { storeOf: () => expect.unreachable() } };
    const move = await planBranch(needs, { taskId: task.id, branch, message: "Rewind", author }, repository, saved);
    if (move) expect(await recordRewind(db, move.seen, move.row)).toBe(true);
    await rig.git.publish(repository);
    await expect.poll(task.states, { timeout: 30_000 }).toEqual([]);
    return move;
  }
  const show = (path: string) => upstream.git("show", `${branch}:${path}`).catch(() => null);
  return { upstream, attached, task, branch, work, earlier, push, pull, rewind, show };
}

test("a branch that has not moved is left alone", async ({ rig, db }) => {
  expect(await (await begin(rig, db)).rewind()).toBeNull();
});

test("commits that are upstream are undone by one more, even after the agent has amended", async ({ rig, db }) => {
  const { upstream, branch, work, earlier, rewind, task } = await begin(rig, db);
  const amended = await work.commit({ "own.txt": "two\n", "later.txt": "later\n" }, "--amend");
  await work.git("push", "--force", "origin", `HEAD:${branch}`);
  await expect.poll(task.states, { timeout: 30_000 }).toEqual([]);
  expect(await rewind()).toMatchObject({ by: "commit", kept: 0 });
  expect(await upstream.git("rev-parse", `${branch}^`)).toBe(amended);
  expect(await upstream.git("rev-parse", `${branch}^{tree}`)).toBe(await work.git("rev-parse", `${earlier}^{tree}`));
});

test("commits that upstream refused are reset, and are no longer offered", async ({ rig, db }) => {
  const { upstream, branch, earlier, push, rewind } = await begin(rig, db);
  await upstream.onPush("exit 1");
  await push({ "key.txt": "secret\n" });
  expect(await rewind()).toMatchObject({ by: "reset", head: earlier, row: { sent: [earlier] } });
  expect(await upstream.git("rev-parse", branch)).toBe(earlier);
});

test("other people's commits stay, whether or not the task has taken them in", async ({ rig, db }) => {
  const { upstream, branch, push, pull, rewind, show } = await begin(rig, db);
  await push({ "own.txt": "two\n" });
  await upstream.commit(branch, { "merged.txt": "theirs\n" });
  await pull(branch);
  await push({ "later.txt": "later\n" });
  const newest = await upstream.commit(branch, { "unseen.txt": "theirs\n" });
  await expect(rewind(["merged.txt"])).rejects.toThrow(/cannot be kept apart.*merged\.txt/);
  expect(await rewind()).toMatchObject({ by: "commit", kept: 2 });
  const files = await Promise.all(["own.txt", "later.txt", "merged.txt", "unseen.txt"].map(show));
  expect(files).toEqual(["one", null, "theirs", "theirs"]);
  expect(await upstream.git("rev-parse", `${branch}^`)).toBe(newest);
});

test("what someone else changed within a merge commit stays", async ({ rig, db }) => {
  const { upstream, branch, push, rewind, show } = await begin(rig, db);
  const own = await push({ "own.txt": "two\n" });
  const base = await upstream.commit("main", { "base.txt": "newer\n" });
  const draft = await upstream.commit("draft", { "base.txt": "newer\n", "fix.txt": "theirs\n" }, { onto: own });
  const person = ["-c", "user.name=Pat", "-c", "user.email=pat@example.com"];
  const merge = await upstream.git(...person, "commit-tree", `${draft}^{tree}`, "-p", own, "-p", base, "-m", "Merge");
  await upstream.git("update-ref", `refs/heads/${branch}`, merge);
  const move = await rewind();
  expect(await Promise.all(["own.txt", "base.txt", "fix.txt"].map(show))).toEqual(["one", "newer", "theirs"]);
  expect(move).toMatchObject({ kept: 1 });
});

test("a commit or an edit of the plan since a rewind is work that its undo must be able to bring back", async ({
  rig,
  db,
}) => {
  const { attached, task, branch, work, earlier, push } = await begin(rig, db);
  const edit = (text: string) =>
    rig.git.commitSpecs(attached, { files: { [`${task.planFolder}/design.md`]: text }, message: "Edit" });
  const undone = { checkpoint: "before-2", heads: {}, departure: { specsAfter: await edit("first\n") } };
  function savedAt(own: string, side: string) {
    const refs = [
      { name: `refs/heads/${branch}`, commit: own },
      { name: "refs/heads/side", commit: side },
    ];
    return manifestOf({ repositories: [savedRepository("shop", { branch, refs })] });
  }
  async function isChanged(own: string, side = earlier): Promise<boolean> {
    const checkpoints = {
      read: async () => savedAt(earlier, earlier),
      storeOf: () => ({ latest: async () => savedAt(own, side) }),
    };
    const needs = { db, git: rig.git, checkpoints, author: async () => author };
    return isChangedSince(needs, await findTask(db, task.id), undone);
  }
  const later = await push({ "own.txt": "by hand\n" });
  const backAgain = await push({ "own.txt": "one\n" });
  const unpushed = await work.commit({ "only.txt": "the only copy\n" });
  expect([await isChanged(earlier), await isChanged(backAgain)]).toEqual([false, false]);
  expect([await isChanged(later), await isChanged(unpushed)]).toEqual([true, true]);
  expect(await isChanged(earlier, unpushed)).toBe(true);
  await edit("by hand\n");
  expect(await isChanged(earlier)).toBe(true);
});

test("a commit by someone else that builds on what would be undone is a reason to refuse", async ({ rig, db }) => {
  const { upstream, branch, push, rewind } = await begin(rig, db);
  await push({ "own.txt": "two\n" });
  const theirs = await upstream.commit(branch, { "own.txt": "two, mended\n" });
  await expect(rewind()).rejects.toThrow(new RegExp(`${theirs.slice(0, 7)} by .* cannot be kept apart.*own\\.txt`));
  expect(await upstream.git("rev-parse", branch)).toBe(theirs);
});

test("what the branch took in from its base stays, so that a merge does not undo it", async ({ rig, db }) => {
  const { upstream, push, pull, rewind, show } = await begin(rig, db);
  await upstream.commit("main", { "base.txt": "newer\n" });
  await pull("main");
  await push({ "own.txt": "two\n" });
  await rewind();
  expect(await Promise.all(["own.txt", "base.txt"].map(show))).toEqual(["one", "newer"]);
});

test("a plan goes back by a new commit that leaves the rest of its branch alone", async ({ rig, db }) => {
  const { upstream, attached, task } = await begin(rig, db);
  const folder = task.planFolder;
  const write = (files: Record<string, string>) => rig.git.commitSpecs(attached, { files, message: "Edit" });
  const earlier = await write({ [`${folder}/design.md`]: "first\n" });
  await write({
    [`${folder}/design.md`]: "second\n",
    [`${folder}/deep/é.md`]: "x\n",
    "design/tasks/other/a.md": "a\n",
  });
  await upstream.commit(SPECS_BRANCH, { [`${folder}/remarks.md`]: "theirs\n" });
  await rig.git.refresh(rig.projectId);
  async function filesAt(commit: string | null) {
    const move = await planSpecs(rig.git, attached, { folder, earlier: commit, author });
    const listing = await rig.git.run(rig.git.mirrorPath(attached.id), ["grep", "", move?.commit ?? ""]);
    return listing.replaceAll(`${move?.commit}:`, "").replaceAll(folder, "PLAN").trim().split("\n");
  }
  expect(await filesAt(earlier)).toEqual([
    "PLAN/design.md:first",
    "PLAN/remarks.md:theirs",
    "design/tasks/other/a.md:a",
  ]);
  expect(await filesAt(null)).toEqual(["PLAN/remarks.md:theirs", "design/tasks/other/a.md:a"]);

  await upstream.commit(SPECS_BRANCH, { [`${folder}/design.md`]: "second, mended\n" });
  await rig.git.refresh(rig.projectId);
  await expect(filesAt(earlier)).rejects.toThrow(/to the plan cannot be kept apart.*design\.md/);
});

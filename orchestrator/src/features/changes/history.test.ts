import { text } from "node:stream/consumers";
import { eq } from "drizzle-orm";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createWorld, type World } from "../../services/checkpoints/testing/world.ts";
import { taskRepositories } from "../../work/tasks/tables.ts";
import { add, COMMIT, startReview } from "./testing/review.ts";

let world: World;
beforeAll(async () => {
  world = await createWorld();
});
afterAll(() => world.close());

const ZOE = "--author 'Zoë Ng <zoe@example.test>'";

/** A task that took over its branch at a colleague's commit, and added one. */
async function continueBranch() {
  const review = await startReview(world);
  const { project, task } = review;
  const continuedFrom = await project.outside(
    "app",
    `git switch -qc ${task.branch}; ${add("theirs")}; git rev-parse HEAD; git switch -q main`,
  );
  await world.db.update(taskRepositories).set({ continuedFrom }).where(eq(taskRepositories.taskId, task.id));
  await task.work("app", `git pull -q origin ${task.branch}; ${add("mine")}`);
  await review.pushed();
  return review;
}

test("the commits are listed, each with its own diff, and a merge with only what it resolved", async () => {
  const { project, task, changes, listed } = await startReview(world);
  await task.work("app", `echo mine > a; git commit -qa ${ZOE} -m '<b>First</b>' -m Because; ${add("second")}`);
  await project.outside("app", `echo theirs > a; ${add("other")}`);
  expect(await listed()).toMatchObject({ behind: 1, commitCount: 2 });
  await task.work("app", `git fetch -q; git merge -q origin/main || echo both > a; ${COMMIT}`);
  const { commits, behind } = await listed();
  expect([behind, ...commits.map(({ subject, author, merge }) => [subject, author, merge])]).toEqual([
    0,
    ["<b>First</b>", "Zoë Ng", false],
    ["second", "Ada", false],
    ["Work", "Ada", true],
  ]);
  const [first = "", second = "", merge = ""] = commits.map(({ id }) => id);
  expect(await changes.commit(task.id, first)).toMatchObject({
    commit: { body: "Because" },
    changes: { files: [{ path: "a" }] },
  });
  expect((await text(await changes.commitDiff(task.id, second.slice(0, 7)))).match(/^[-+]\w+/gm)).toEqual(["+second"]);
  const resolved = (await changes.commit(task.id, merge)).changes;
  expect(await changes.patches(task.id, resolved)).toMatchObject([
    { path: "a", patch: expect.stringContaining("+both") },
  ]);
  const foreign = await project.upstream("app", "git rev-parse main");
  await expect(changes.commit(task.id, foreign)).rejects.toMatchObject({ status: 404 });
  await changes.merge(task.id, { method: "merge" });
  expect((await listed()).commits).toEqual(commits);
});

test("a continued branch lists what was there apart from the task's own, and is never deleted", async () => {
  const { project, task, changes, listed } = await continueBranch();
  expect((await listed()).commits).toMatchObject([
    { subject: "theirs", earlier: true },
    { subject: "mine", earlier: false },
  ]);
  const { merged } = await changes.merge(task.id, { method: "squash", deleteBranch: true });
  expect(merged.branches).toEqual([expect.stringMatching(/^Kept .* never deleted/)]);
  expect(await project.upstream("app", `git log -1 --format=%s ${task.branch}`)).toBe("mine");
});

test("what a colleague adds to a continued branch in mid-task is not called the task's own", async () => {
  const { project, task, listed, pushed } = await continueBranch();
  const colleague = (name: string) =>
    project.outside("app", `git switch -q ${task.branch}; git pull -q origin ${task.branch}; ${add(name)}`);
  await colleague("second");
  await task.work("app", `git pull -q origin ${task.branch}; ${add("more")}`);
  await pushed();
  await colleague("third");
  const { commits } = await listed();
  expect(commits.map(({ subject, earlier }) => (earlier ? subject : `${subject}*`))).toEqual([
    "theirs",
    "mine*",
    "second",
    "more*",
    "third",
  ]);
});

test("a continued branch that was deleted upstream, even unseen, is not made again", async () => {
  const { project, task, pushed, subjects } = await continueBranch();
  const head = await project.upstream("app", `git rev-parse ${task.branch}`);
  await project.upstream("app", `git branch -D ${task.branch}`);
  await task.work("app", add("late"));
  await expect
    .poll(async () => (await world.git.pushesOf([task.id])).get(task.id), { timeout: 20_000 })
    .toMatchObject([{ state: "refused", reason: expect.stringContaining("was deleted upstream") }]);
  expect(await project.upstream("app", `git branch --list ${task.branch}`)).toBe("");
  expect(await subjects()).toEqual(["theirs", "mine", "late"]);

  await project.upstream("app", `git branch ${task.branch} ${head}`);
  await world.git.retryPushes({ taskId: task.id });
  await pushed();
  expect(await project.upstream("app", `git log -1 --format=%s ${task.branch}`)).toBe("late");
});

test.each(["continues it", "has it as its base"])("a merged branch is kept while a later task %s", async (use) => {
  const { project, task, changes, pushed } = await startReview(world);
  await task.work("app", add("mine"));
  await pushed();
  await changes.merge(task.id, { method: "squash" });
  const continues = use === "continues it";
  const later = await project.addTask(continues ? { branch: task.branch } : {});
  const head = await project.upstream("app", `git rev-parse ${task.branch}`);
  const pin = continues ? { continuedFrom: head } : { baseBranch: task.branch };
  await world.db.update(taskRepositories).set(pin).where(eq(taskRepositories.taskId, later.id));
  const { merged } = await changes.merge(task.id, { method: "squash", deleteBranch: true });
  expect(merged.branches).toEqual([`Kept ${task.branch} of app. #2 ${use}.`]);
  expect(await project.upstream("app", `git rev-parse ${task.branch}`)).toBe(head);
});

test("a commit that a force-push removed is shown if the agent's merge would bring it back", async () => {
  const { project, task, subjects, paths } = await startReview(world);
  await project.outside("app", add("secret"));
  await task.work("app", `git pull -q origin main; ${add("mine")}`);
  // Tools that rewrite history keep the dates, so the new head need not be the newer commit.
  const clean = "echo clean > clean; git add -A; GIT_COMMITTER_DATE=2020-01-01T00:00:00Z git commit -qm clean";
  await project.outside("app", `git reset -q --hard HEAD~; ${clean}; git push -qf origin main`);
  await task.work("app", "git fetch -q; git merge -q -m Merge origin/main; git push -q origin HEAD");
  expect(await subjects()).toEqual(["secret", "mine", "Merge"]);
  expect(await paths()).toEqual(["mine", "secret"]);
});

test("a done task keeps showing what it merged when a later task continues its branch", async () => {
  const { project, task, changes, paths } = await continueBranch();
  await changes.merge(task.id, { method: "merge" });
  const later = await project.addTask({ branch: task.branch });
  const continuedFrom = await project.upstream("app", `git rev-parse ${task.branch}`);
  await world.db.update(taskRepositories).set({ continuedFrom }).where(eq(taskRepositories.taskId, later.id));
  await later.work("app", `git checkout -q ${task.branch}; ${add("later")}`);
  expect(await paths()).toEqual(["mine", "theirs"]);
  expect((await changes.list(later.id, "base")).repositories).toMatchObject([{ commits: [{ subject: "later" }] }]);
});

test("a continued branch is never rebased, by Deskhand or on its advice", async () => {
  const { project, task, changes, messages } = await continueBranch();
  await project.outside(
    "app",
    "echo other > mine; git add -A; git commit -q --amend -m Clean; git push -qf origin main",
  );
  await expect(changes.update(task.id)).rejects.toThrow("so it is not rebased");
  await expect(changes.merge(task.id, { method: "merge" })).rejects.toMatchObject({ code: "merge_conflict" });
  expect(await messages()).toMatchObject([{ text: expect.not.stringContaining("rebase") }]);
});

test.each([
  ["merge", "Ship it\n\n$(id) é", ""],
  ["squash", "Ship it\r\n\r\nCloses: #7\r\n", "Ship it\n\nCloses: #7\nCo-authored-by: Zoë Ng <zoe@example.test>"],
  ["squash", "Fix: totals", "Fix: totals\n\nCo-authored-by: Zoë Ng <zoe@example.test>"],
  ["squash", "Ship it\n\nCo-authored-by: Z <ZOE@example.test>", ""],
] as const)("a %s takes the message %j, and keeps its authors", async (method, message, landed) => {
  const { project, task, changes } = await startReview(world);
  await task.work("app", `echo mine > a; git commit -qa ${ZOE} -m Work; git push -q origin HEAD`);
  await changes.merge(task.id, { method, message });
  expect(await project.upstream("app", "git log -1 --format=%B main")).toBe(landed || message);
});

test("the merged branch is deleted only when asked for, and only at the merged commit", async () => {
  const { project, task, changes, paths } = await startReview(world, { app: "seq 9 > a", lib: "seq 9 > a" });
  for (const name of ["app", "lib"]) await task.work(name, add("mine"));
  const branches = () =>
    Promise.all(["app", "lib"].map((name) => project.upstream(name, "git branch --list 'feature/*' | wc -l")));
  expect((await changes.merge(task.id, { method: "squash" })).merged).toEqual({ into: "main", branches: [] });
  expect(await branches()).toEqual(["1", "1"]);

  await project.unseen("lib", `git fetch -q; git switch -q ${task.branch}; ${add("late")}`);
  expect((await changes.merge(task.id, { method: "squash", deleteBranch: true })).merged.branches).toEqual([
    `Deleted ${task.branch} of app.`,
    `Kept ${task.branch} of lib. It is no longer at the commit that was merged.`,
  ]);
  await world.git.refresh(project.id);
  expect([await branches(), await paths()]).toEqual([["0", "1"], ["mine"]]);
});

test("an update merges the base in, upstream too, and leaves the diff and the uncommitted work as they were", async () => {
  const { project, task, changes, paths, checkpoint, pushed, stage } = await startReview(world);
  const head = await task.work("app", `${add("mine")}; git rev-parse HEAD`);
  await checkpoint({ draft: "draft\n" });
  await project.unseen("app", add("theirs"));
  expect(await changes.update(task.id)).toEqual([
    { repository: "app", baseBranch: "main", result: "merged", paths: [] },
  ]);
  expect(await changes.update(task.id)).toMatchObject([{ result: "current" }]);
  await pushed();
  const main = await project.upstream("app", "git rev-parse main");
  expect(await project.upstream("app", `git log -1 --format=%P ${task.branch}`)).toBe(`${head} ${main}`);
  expect([await stage(), await paths()]).toEqual(["code_review", ["draft*", "mine"]]);
});

test("an update from a force-pushed base rebases, so that what was removed stays out", async () => {
  const { project, task, changes, pushed } = await startReview(world, { app: "seq 9 > a; echo key > secret" });
  await task.work("app", add("mine"));
  await project.unseen("app", "git rm -q secret; git commit -q --amend -m Clean; git push -qf origin main");
  expect(await changes.update(task.id)).toMatchObject([{ result: "rebased" }]);
  await pushed();
  expect(await project.upstream("app", `git log --format=%s ${task.branch}`)).toBe("mine\nClean");
});

test("an update's conflict goes to the agent, and nothing is updated while that works", async () => {
  const { project, task, changes, messages, stage } = await startReview(world);
  await task.work("app", `echo mine > a; ${COMMIT}`);
  await project.unseen("app", `echo theirs > a; ${COMMIT}`);
  expect(await changes.update(task.id)).toMatchObject([{ result: "conflict", paths: ["a"] }]);
  expect([await stage(), await messages()]).toMatchObject([
    "implementing",
    [{ text: expect.stringContaining("origin/main: a") }],
  ]);
  await expect(changes.update(task.id)).rejects.toMatchObject({ code: "still_working" });
});

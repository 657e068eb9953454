import { afterAll, beforeAll, expect, test } from "vitest";
import { createWorld, type World } from "../../services/checkpoints/testing/world.ts";
import { createChanges } from "./changes.ts";
import { COMMIT, startReview } from "./testing/review.ts";

let world: World;
beforeAll(async () => {
  world = await createWorld();
});
afterAll(() => world.close());

const TWO = { app: "seq 9 > a", lib: "seq 9 > a" };
const HISTORY = "git log --first-parent --format=%s main; git ls-tree --name-only main";
const noticesOf = ({ id }: { id: string }) =>
  world.notices.filter(({ taskId }) => taskId === id).map(({ text }) => text);

test.each([
  ["merge", "Merge branch 'feature/000001-work'"],
  ["squash", "Do the work"],
] as const)("a %s lands once however often it is asked for, and the diff outlives it", async (method, subject) => {
  const { project, task, changes, paths } = await startReview(world, TWO);
  const head = await task.work("app", `echo mine > mine; ${COMMIT}; git rev-parse HEAD`);
  await project.outside("app", `echo theirs > theirs; ${COMMIT}`);
  const asked = [1, 2, 3].map(() => changes.merge(task.id, { method, heads: { app: head } }));
  expect((await Promise.all(asked)).map(({ stage }) => stage)).toEqual(["done", "done", "done"]);
  expect(await project.upstream("app", HISTORY)).toBe(`${subject}\nWork\nStart\na\nmine\ntheirs`);
  expect(await project.upstream("app", "git log -1 --format=%P main")).toEqual(
    method === "merge" ? expect.stringContaining(head) : expect.not.stringContaining(" "),
  );
  expect(await project.upstream("lib", HISTORY)).toBe("Start\na");
  expect(await paths()).toEqual(["mine"]);
});

test("a commit that was not reviewed is not merged", async () => {
  const { task, changes } = await startReview(world, TWO);
  const reviewed = await task.work("app", `echo one > one; ${COMMIT}; git rev-parse HEAD`);
  const merge = () => changes.merge(task.id, { method: "merge", heads: { app: reviewed } });
  await task.work("lib", `echo two > two; ${COMMIT}`);
  await expect(merge()).rejects.toMatchObject({ code: "head_moved", message: expect.stringContaining("lib") });
  await task.work("app", `echo two > two; ${COMMIT}`);
  await expect(merge()).rejects.toMatchObject({ message: expect.stringContaining("app and lib") });
});

test("a conflict in one repository pushes none, and goes to the agent", async () => {
  const { project, task, changes, messages, stage, finishTurn } = await startReview(world, TWO);
  for (const name of ["app", "lib"]) await task.work(name, `echo mine > a; ${COMMIT}`);
  await project.outside("lib", `echo theirs > a; ${COMMIT}`);
  await expect(changes.merge(task.id, { method: "merge" })).rejects.toMatchObject({
    code: "merge_conflict",
    status: 409,
    details: { conflicts: [{ repository: "lib", baseBranch: "main", paths: ["a"] }] },
  });
  expect(await stage()).toBe("implementing");
  expect(await messages()).toMatchObject([
    { author: "deskhand", text: expect.stringContaining("- lib, against origin/main: a\n") },
  ]);
  expect(await project.upstream("app", HISTORY)).toBe("Start\na");

  await task.work("lib", `git fetch -q; git merge -q origin/main || echo both > a; ${COMMIT}`);
  await expect(changes.merge(task.id, { method: "merge" })).rejects.toMatchObject({ code: "still_working" });
  await finishTurn();
  expect(await stage()).toBe("code_review");
  expect(await changes.merge(task.id, { method: "merge" })).toMatchObject({ stage: "done" });
  expect(await project.upstream("lib", "git show main:a")).toBe("both");
});

test("a cancelled task is not merged until it is resumed", async () => {
  const { project, task, changes, workflow } = await startReview(world);
  await task.work("app", `echo mine > mine; ${COMMIT}`);
  await workflow.cancel(task.id);
  await expect(changes.merge(task.id, { method: "merge" })).rejects.toMatchObject({ code: "wrong_stage" });
  expect(await project.upstream("app", HISTORY)).toBe("Start\na");
  await workflow.resume(task.id);
  expect(await changes.merge(task.id, { method: "merge" })).toMatchObject({ stage: "done" });
});

test("a merge starts the task that waited for it", async () => {
  const { project, task, changes, workflow } = await startReview(world);
  const next = await project.addTask({ stage: "backlog" });
  await workflow.update(next.id, { waitsFor: [task.id] });
  expect(await workflow.start(next.id)).toMatchObject({ stage: "backlog", waiting: "Waiting for #1 to be merged" });
  await task.work("app", `echo mine > mine; ${COMMIT}`);
  await changes.merge(task.id, { method: "merge" });
  expect(await workflow.show(next.id)).toMatchObject({ stage: "planning", waiting: null });
});

test("a protected branch is named, and merging again does only the rest", async () => {
  const { project, task, changes } = await startReview(world, TWO);
  for (const name of ["app", "lib"]) await task.work(name, `echo mine > mine; ${COMMIT}`);
  const hook = `printf '#!/bin/sh\\n[ $1 != refs/heads/main ] || { echo main is locked; exit 1; }\\n' > hooks/update`;
  await project.upstream("lib", `${hook}; chmod +x hooks/update`);
  await expect(changes.merge(task.id, { method: "squash" })).rejects.toMatchObject({
    code: "merge_refused",
    message: expect.stringMatching(/main of lib.*main is locked.*protected.*Already merged: app/s),
  });
  await project.upstream("lib", "rm hooks/update");
  await changes.merge(task.id, { method: "squash" });
  for (const name of ["app", "lib"]) expect(await project.upstream(name, HISTORY)).toBe("Do the work\nStart\na\nmine");
});

test("a merge that was cut off after its push is finished, even though the base has moved on", async () => {
  const { project, task, changes, workflow, options } = await startReview(world);
  await task.work("app", `echo mine > a; ${COMMIT}`);
  const merged = () => Promise.reject(new Error("Killed"));
  const dying = createChanges({ ...options, workflow: { ...workflow, merged } });
  await expect(dying.merge(task.id, { method: "squash" })).rejects.toThrow("Killed");
  await project.outside("app", `git pull -q origin main; echo later > a; ${COMMIT}`);
  expect(await changes.merge(task.id, { method: "squash" })).toMatchObject({ stage: "done" });
  expect(await project.upstream("app", HISTORY)).toBe("Work\nDo the work\nStart\na");
});

test("what a force-push removed does not come back", async () => {
  const { project, task, changes, paths } = await startReview(world, { app: "seq 9 > a; echo key > secret" });
  await task.work("app", `echo mine > mine; ${COMMIT}`);
  await project.outside("app", "git rm -q secret; git commit -q --amend -m Clean; git push -qf origin main");
  await changes.merge(task.id, { method: "merge" });
  expect(await project.upstream("app", "git log --format=%s main; git ls-tree --name-only main")).toBe(
    "Do the work\nClean\na\nmine",
  );
  expect(noticesOf(task)).toEqual([expect.stringContaining("force-pushed")]);
  expect(await paths()).toEqual(["mine"]);
});

test("a commit that the base branch was wound back past does not come back", async () => {
  const { project, changes } = await startReview(world);
  await project.outside("app", `echo key > secret; ${COMMIT}`);
  await world.git.refresh(project.id);
  const task = await project.addTask();
  await task.work("app", `test -f secret; echo mine > mine; ${COMMIT}`);
  await project.outside("app", "git reset -q --hard HEAD~; git push -qf origin main");
  await changes.merge(task.id, { method: "merge" });
  expect(await project.upstream("app", HISTORY)).toBe("Do the work\nStart\na\nmine");
});

test("a conflict with a force-pushed base branch is handed back as a rebase, which then lands", async () => {
  const { project, task, changes, messages, finishTurn } = await startReview(world, {
    app: "echo 1 > a; echo key > secret",
  });
  const fork = await task.work("app", "git rev-parse HEAD");
  await task.work("app", `echo mine > a; ${COMMIT}`);
  await project.outside(
    "app",
    "git rm -q secret; echo 2 > a; git commit -qa --amend -m Clean; git push -qf origin main",
  );
  await expect(changes.merge(task.id, { method: "merge" })).rejects.toMatchObject({
    code: "merge_conflict",
    details: { conflicts: [{ paths: ["a"], rebaseFrom: fork }] },
  });
  expect(await messages()).toMatchObject([{ text: expect.stringContaining(`git rebase --onto origin/main ${fork}`) }]);
  await task.work("app", `git fetch -q; git rebase -q -Xtheirs --onto origin/main ${fork}; git push -qf origin HEAD`);
  await finishTurn();
  await changes.merge(task.id, { method: "merge" });
  expect(await project.upstream("app", "git ls-tree --name-only main; git show main:a")).toBe("a\nmine");
});

test("what a person committed by hand since the last turn is merged too", async () => {
  const { project, task, options } = await startReview(world);
  await task.work("app", "echo mine > mine; git add -A; git commit -qm Work");
  const call = async (name: string) => name === "save" && task.work("app", "git push -q origin HEAD");
  const links = { get: () => ({ call }) };
  await createChanges({ ...options, links }).merge(task.id, { method: "merge" });
  expect(await project.upstream("app", "git ls-tree --name-only main")).toBe("a\nmine");
});

test("an empty repository gets its base branch, and a second task's work joins it", async () => {
  const { project, task, changes, paths } = await startReview(world, { app: "" });
  const other = await project.addTask();
  await task.work("app", `echo one > one; ${COMMIT}`);
  await other.work("app", `echo two > two; ${COMMIT}`);
  await Promise.all([task, other].map(({ id }) => changes.merge(id, { method: "merge" })));
  expect(await project.upstream("app", "git ls-tree --name-only main")).toBe("one\ntwo");
  expect(await paths()).toEqual(["one"]);
});

test("uncommitted work is named, not merged and not lost", async () => {
  const { project, task, changes, paths, checkpoint } = await startReview(world);
  await checkpoint({ draft: "draft\n" });
  await expect(changes.merge(task.id, { method: "merge" })).rejects.toMatchObject({
    code: "nothing_committed",
    message: expect.stringContaining("commit its work (draft)"),
  });
  await task.work("app", `echo mine > mine; ${COMMIT}`);
  await checkpoint({ draft: "draft\n" });
  await changes.merge(task.id, { method: "merge" });
  expect(await project.upstream("app", "git ls-tree --name-only main")).toBe("a\nmine");
  expect(noticesOf(task)).toEqual([expect.stringMatching(/^Not merged.*: draft\./)]);
  expect(await paths()).toEqual(["draft*", "mine"]);
});

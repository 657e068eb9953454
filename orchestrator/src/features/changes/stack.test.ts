import { afterAll, beforeAll, expect, test } from "vitest";
import { createWorld, type World } from "../../services/checkpoints/testing/world.ts";
import { pinnedRepositories } from "../../work/tasks/repositories.ts";
import { createRig } from "../../work/tasks/testing/rig.ts";
import { createChanges } from "./changes.ts";
import { add, COMMIT, stackOn, startReview } from "./testing/review.ts";

let world: World;
beforeAll(async () => {
  world = await createWorld();
});
afterAll(() => world.close());

const FILES = "git ls-tree --name-only main";
const SQUASH = { method: "squash" } as const;

/** `low` has two commits to `a`, so that its squash is like neither. `high` adds a file on top. */
async function stackOfTwo() {
  const low = await startReview(world);
  await low.task.work("app", `echo one > a; ${COMMIT}; echo two > a; ${COMMIT}`);
  const high = await stackOn(world, low);
  await high.task.work("app", add("high"));
  await high.pushed();
  return { low, high, project: low.project };
}

test("a task whose base is another's branch is stacked on it, wherever that has pushed", async () => {
  const low = await startReview(world, { app: "seq 9 > a", lib: "seq 9 > a", docs: "seq 9 > a" });
  const create = () => createRig(world.db, world.git).add(low.project.id, { base: low.task.branch });
  await expect(create()).rejects.toThrow(`#1 has pushed nothing to ${low.task.branch} yet`);
  for (const name of ["app", "lib"]) await low.task.work(name, add("low"));
  await low.pushed();
  const { id } = await create();
  expect(await low.workflow.show(id)).toMatchObject({ stackedOn: { id: low.task.id, number: 1, cancelled: false } });
  const bases = async () => (await pinnedRepositories(world.db, id)).map(({ baseBranch }) => baseBranch);
  expect(await bases()).toEqual([low.task.branch, low.task.branch, "main"]);
  await low.changes.merge(low.task.id, SQUASH);
  expect(await bases()).toEqual(["main", "main", "main"]);
});

test.each(["merge", "squash"] as const)(
  "a stacked task waits for the %s below, is rebased with its authors, and is reviewed again",
  async (method) => {
    const { low, high, project } = await stackOfTwo();
    const { id, branch } = high.task;
    const theirs = "--author 'Zoë Ng <zoe@example.test>' --date '2020-02-03T04:05:06+0530' -m Pair -m 'Why it is so'";
    await high.task.work("app", `echo pair > pair; git add -A; git commit -q ${theirs}; git push -q origin HEAD`);
    await high.diff();
    const before = await high.listed();
    expect([before.baseBranch, await high.paths()]).toEqual([low.task.branch, ["high", "pair"]]);
    const merge = (more = {}) => high.changes.merge(id, { method: "merge", ...more });
    await expect(merge()).rejects.toMatchObject({ code: "stacked", message: expect.stringContaining("#1") });

    await low.changes.merge(low.task.id, { method, deleteBranch: true });
    await high.pushed();
    expect(await high.show()).toMatchObject({ stage: "code_review", base: "main", stackedOn: null });
    expect(await project.upstream("app", `git rev-parse ${branch}~2`)).toBe(
      await project.upstream("app", "git rev-parse main"),
    );
    expect(await project.upstream("app", `git log -1 --format='%an %aI %B' ${branch}`)).toBe(
      "Zoë Ng 2020-02-03T04:05:06+05:30 Pair\n\nWhy it is so",
    );
    expect(await high.notices()).toContain("Rebased the task's branch onto main of app. Review it again.");
    await expect(merge()).rejects.toMatchObject({ code: "review_again" });
    await expect(merge({ heads: { app: before.head } })).rejects.toMatchObject({ code: "review_again" });
    await expect(merge({ bases: { app: before.baseBranch } })).rejects.toMatchObject({ code: "base_changed" });

    expect((await high.diff()).match(/^[-+]\w+/gm)).toEqual(["+high", "+pair"]);
    expect((await merge()).merged.into).toBe("main");
    expect(await project.upstream("app", "git log --format=%s main~..main^2")).toBe("Pair\nhigh");
  },
);

test("a stack of three comes down one task at a time, each with only its own work", async () => {
  const { low, high, project } = await stackOfTwo();
  const top = await stackOn(world, high);
  await top.task.work("app", add("top"));
  await low.changes.merge(low.task.id, SQUASH);
  await Promise.all([high.pushed(), top.pushed()]);
  expect(await project.upstream("app", `git log --format=%s ${top.task.branch}`)).toBe("top\nhigh\nDo the work\nStart");
  expect([await top.subjects(), (await top.show()).stackedOn?.number]).toEqual([["top"], 2]);
  for (const { task, changes, diff } of [high, top]) {
    expect((await diff()).match(/^[-+]\w+/gm)).toHaveLength(1);
    await changes.merge(task.id, { ...SQUASH, deleteBranch: true });
  }
  expect(await project.upstream("app", `${FILES}; git rev-list --count main`)).toBe("a\nhigh\ntop\n4");
  expect([await high.paths(), await top.paths()]).toEqual([["high"], ["top"]]);
});

test("what the task below amended away after the stack began does not land with the one above", async () => {
  const low = await startReview(world);
  await low.task.work("app", add("secret"));
  const high = await stackOn(world, low);
  await high.task.work("app", add("high"));
  await low.task.work("app", "git mv secret clean; git commit -q --amend -m clean; git push -qf origin HEAD");
  await low.changes.merge(low.task.id, { method: "merge" });
  await high.diff();
  await high.changes.merge(high.task.id, { method: "merge" });
  expect(await low.project.upstream("app", `${FILES}; git log --format=%s main | grep -c secret || true`)).toBe(
    "a\nclean\nhigh\n0",
  );
});

test("a conflict in the rebase goes to the agent once, with the command that leaves the squashed commits out", async () => {
  const { low, high, project } = await stackOfTwo();
  const fork = await low.task.work("app", "git rev-parse HEAD");
  await project.outside("app", `echo theirs > high; ${COMMIT}`);
  await low.changes.merge(low.task.id, { ...SQUASH, deleteBranch: true });
  await high.changes.restackDue();
  const rebase = `git rebase --onto origin/main ${fork}`;
  expect(await high.messages()).toMatchObject([{ author: "deskhand", text: expect.stringContaining(rebase) }]);
  expect([await high.stage(), await high.paths()]).toEqual(["implementing", ["high"]]);

  await high.task.work("app", `git fetch -q; ${rebase} -q -Xtheirs; git push -qf origin HEAD`);
  await high.finishTurn();
  expect(await high.show()).toMatchObject({ needs: { kind: "code_review" } });
  await high.changes.merge(high.task.id, { method: "merge", heads: { app: (await high.listed()).head ?? "" } });
  expect(await project.upstream("app", "git show main:high main:a; git log --format=%s main~..main^2")).toBe(
    "high\ntwo\nhigh",
  );
});

test("a task whose agent is at work is rebased when its turn has ended, and shows only its own work meanwhile", async () => {
  const { low, high } = await stackOfTwo();
  await high.workflow.say(high.task.id, { text: "More", mode: "queue" });
  await low.changes.merge(low.task.id, { ...SQUASH, deleteBranch: true });
  await low.workflow.remove(low.task.id);
  const head = await high.task.work("app", `${add("more")}; git rev-parse HEAD`);
  await high.changes.restackDue();
  expect([(await high.listed()).head, await high.paths()]).toEqual([head, ["high", "more"]]);
  await high.finishTurn();
  await high.changes.restackDue();
  expect(await high.listed()).toMatchObject({ behind: 0, commits: [{ subject: "high" }, { subject: "more" }] });
});

test("a sleeping sandbox's uncommitted work stays in the diff after the rebase, and is named at the merge", async () => {
  const { low, high, project } = await stackOfTwo();
  await high.checkpoint({ draft: "draft\n" });
  await project.outside("app", add("theirs"));
  await low.changes.merge(low.task.id, SQUASH);
  expect((await high.diff()).match(/^[-+]\w+/gm)).toEqual(["+draft", "+high"]);
  expect(await high.paths()).toEqual(["draft*", "high"]);
  await high.changes.merge(high.task.id, SQUASH);
  expect(world.notices.at(-1)?.text).toMatch(/^Not merged.*: draft\./);
});

test("a task with no commit yet begins again from the new base, and pushes nothing", async () => {
  const low = await startReview(world);
  await low.task.work("app", add("low"));
  const high = await stackOn(world, low);
  await low.changes.merge(low.task.id, SQUASH);
  const main = await low.project.upstream("app", "git rev-parse main");
  expect(await high.task.work("app", `git ls-remote origin refs/heads/${high.task.branch}`)).toContain(main);
  expect(await low.project.upstream("app", `git branch --list ${high.task.branch}`)).toBe("");
});

test("a branch that someone else has pushed to is added to, and not rebased", async () => {
  const { low, high, project } = await stackOfTwo();
  const theirs = await project.outside(
    "app",
    `git fetch -q; git switch -q ${high.task.branch}; ${add("theirs")}; git rev-parse HEAD`,
  );
  await low.changes.merge(low.task.id, SQUASH);
  await high.pushed();
  expect(await project.upstream("app", `git rev-parse ${high.task.branch}^`)).toBe(theirs);
  expect(await high.paths()).toEqual(["high", "theirs"]);
});

test("a cancelled task holds up the one above, and a deleted one leaves its commits to it, for a new review", async () => {
  const { low, high, project } = await stackOfTwo();
  const merge = (more = {}) => high.changes.merge(high.task.id, { method: "merge", ...more });
  await high.diff();
  const heads = { app: (await high.listed()).head };
  await low.workflow.cancel(low.task.id);
  await expect(merge()).rejects.toThrow("stacked on #1, which was cancelled");
  expect(await high.notices()).toEqual([expect.stringContaining("#1, which was cancelled")]);

  await low.workflow.remove(low.task.id);
  expect(await high.show()).toMatchObject({ base: "main", stackedOn: null });
  await expect(merge({ heads })).rejects.toMatchObject({ code: "review_again" });
  expect(await high.diff()).toContain("+two");
  await merge({ heads });
  expect(await project.upstream("app", "git show main:a main:high")).toBe("two\nhigh");
});

test("a server that is killed before the rebase, or before it is served, finishes it once", async () => {
  const { low, high, project } = await stackOfTwo();
  const killed = () => Promise.reject(new Error("Killed"));
  const merged: typeof low.workflow.merged = (...args) => low.workflow.merged(...args).then(killed);
  const first = createChanges({ ...low.options, workflow: { ...low.workflow, merged } });
  await expect(first.merge(low.task.id, { ...SQUASH, deleteBranch: true })).rejects.toThrow("Killed");
  expect(await high.paths()).toEqual(["high"]);

  const quiet = world.log.child({}, { level: "silent" });
  await createChanges({ ...low.options, log: quiet, git: { ...world.git, publish: killed } }).restackDue();
  await world.git.start();
  for (const job of world.git.jobs) if (job.atStart) await job.run("");
  await high.changes.restackDue();
  await high.pushed();
  expect(await project.upstream("app", `git log --format=%s ${high.task.branch}`)).toBe("high\nDo the work\nStart");
  expect((await high.notices()).filter((text) => text.startsWith("Rebased"))).toHaveLength(1);
  const again = await low.changes.merge(low.task.id, { ...SQUASH, deleteBranch: true });
  expect(again.merged.branches).toEqual([`Deleted ${low.task.branch} of app.`]);
});

import { eq } from "drizzle-orm";
import { expect } from "vitest";
import { refuseLostBranches } from "../../engine/sandboxes/lost-branches.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { pinnedRepositories } from "../../work/tasks/repositories.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { workRef } from "./context/git.ts";
import { test } from "./testing/fixture.ts";
import type { Rig } from "./testing/rig.ts";

const BRANCH = "pat/fix(cart)";

async function withColleague(rig: Rig) {
  const upstream = await rig.upstream("shop.git");
  const theirs = await upstream.commit(BRANCH, { theirs: "t" }, { onto: await upstream.head("main") });
  const repository = await rig.attach(upstream.path);
  const takeOver = () => rig.addTask({ repository, branch: BRANCH });
  return { upstream, theirs, repository, takeOver, work: () => rig.git.resolve(repository, workRef(BRANCH)) };
}

test("a continued branch is the task's work from the start, and follows its owner until the task pushes", async ({
  db,
  rig,
}) => {
  const { upstream, theirs, takeOver, work } = await withColleague(rig);
  const task = await takeOver();
  const agent = await task.clone("shop");
  expect([await agent.git("rev-parse", "HEAD"), await work()]).toEqual([theirs, theirs]);
  const rebased = await upstream.commit(BRANCH, { theirs: "again" }, { onto: await upstream.head("main") });
  await rig.git.refresh(rig.projectId);
  expect(await work()).toBe(rebased);

  await agent.git("pull", "--rebase");
  await agent.commit({ ours: "o" });
  await agent.git("push");
  await expect.poll(task.pushes).toEqual([]);
  expect(await pinnedRepositories(db, task.id)).toMatchObject([{ continuedFrom: rebased }]);
});

test("nothing on a continued branch is rewritten or deleted, not even the task's own commit", async ({ rig }) => {
  const { upstream, theirs, takeOver, work } = await withColleague(rig);
  const task = await takeOver();
  const agent = await task.clone("shop");
  const own = await agent.commit({ ours: "o" });
  await agent.git("push");
  await expect.poll(() => upstream.head(BRANCH)).toBe(own);

  await expect(agent.git("push", "origin", `:${BRANCH}`)).rejects.toThrow("may not delete");
  await expect(agent.git("push", "--force", "origin", `${theirs}:${BRANCH}`)).rejects.toThrow("never rewritten");
  const amended = await agent.commit({ more: "m" }, "--amend");
  await expect(agent.git("push", "--force")).rejects.toThrow(`git pull --no-rebase origin '${BRANCH}'`);
  await expect.poll(task.states).toEqual(["refused"]);
  expect([await upstream.head(BRANCH), await work()]).toEqual([own, amended]);

  await agent.git("pull", "--no-rebase");
  await agent.git("push");
  await expect.poll(task.pushes).toEqual([]);
  expect((await upstream.git("rev-list", BRANCH)).split("\n")).toEqual(expect.arrayContaining([theirs, own, amended]));
});

test.for(["wound back", "rewritten"])(
  "a branch that its owner has %s does not get the old commits back",
  async (how, { rig }) => {
    const { upstream, theirs, takeOver } = await withColleague(rig);
    const task = await takeOver();
    const agent = await task.clone("shop");
    const unwanted = await agent.commit({ key: "secret" });
    await agent.git("push");
    await expect.poll(task.pushes).toEqual([]);
    await upstream.git("branch", "--force", BRANCH, theirs);
    if (how === "rewritten") await upstream.commit(BRANCH, { key: "none" });
    const forced = await upstream.head(BRANCH);

    await agent.commit({ more: "m" });
    await agent.git("push");
    await expect.poll(task.states).toEqual(["refused"]);
    const rebase = ["rebase", "--onto", `${forced}`, unwanted];
    expect(await task.pushes()).toMatchObject([{ reason: expect.stringContaining(rebase.join(" ")) }]);
    await expect(agent.git("push", "--force", "origin", `${unwanted}:${BRANCH}`)).rejects.toThrow("has force-pushed");
    expect(await upstream.head(BRANCH)).toBe(forced);

    await agent.git("fetch", "origin");
    await agent.git(...rebase);
    await agent.git("push", "--force");
    await expect.poll(task.pushes).toEqual([]);
    expect([await upstream.git("rev-parse", `${BRANCH}^`), await upstream.head(BRANCH)]).toEqual([
      forced,
      await agent.git("rev-parse", "HEAD"),
    ]);
  },
);

test("a branch can be continued again once its last task is done", async ({ db, rig }) => {
  const { upstream, takeOver, work } = await withColleague(rig);
  const first = await takeOver();
  const agent = await first.clone("shop");
  await agent.commit({ ours: "o" });
  await agent.git("push");
  await expect.poll(first.pushes).toEqual([]);
  await db.update(tasks).set({ stage: "done" }).where(eq(tasks.id, first.id));
  const later = await upstream.commit(BRANCH, { later: "l" });
  await rig.git.refresh(rig.projectId);
  await (await takeOver()).clone("shop");
  expect(await work()).toBe(later);
});

test("a task does not begin on a branch that was deleted while it waited, but one that has begun goes on", async ({
  db,
  rig,
}) => {
  const { upstream, theirs, takeOver } = await withColleague(rig);
  const task = await takeOver();
  async function startWithout(): Promise<void> {
    await upstream.git("branch", "-D", BRANCH);
    await rig.git.refresh(rig.projectId);
    await refuseLostBranches(rig.git, await findTask(db, task.id), await pinnedRepositories(db, task.id));
  }
  await expect(startWithout()).rejects.toThrow(`shop no longer has the branch ${BRANCH}`);

  await upstream.git("branch", BRANCH, theirs);
  await rig.git.refresh(rig.projectId);
  await task.clone("shop");
  await startWithout();
  expect(await (await task.clone("shop")).git("rev-parse", "HEAD")).toBe(theirs);
});

test("a done task may wake for its volume after the branch that it continued was deleted", async ({ db, rig }) => {
  const { upstream, takeOver } = await withColleague(rig);
  const task = await takeOver();
  await task.clone("shop");
  await db.update(tasks).set({ stage: "done" }).where(eq(tasks.id, task.id));
  await upstream.git("branch", "-D", BRANCH);
  await rig.git.refresh(rig.projectId);
  const waking = refuseLostBranches(rig.git, await findTask(db, task.id), await pinnedRepositories(db, task.id));
  await expect(waking).resolves.toBeUndefined();
});

import type { NewTask, Subject } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import fc from "fast-check";
import { expect, test } from "vitest";
import { newId } from "../../base/ids.ts";
import { type FakePull, people } from "../../services/forges/testing/fake.ts";
import { branches } from "../../services/git/core/tables.ts";
import { recordPush } from "../../services/git/pushes/rows.ts";
import { projects, repositories } from "../../work/projects/tables.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { pinnedRepositories } from "../../work/tasks/repositories.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { openObjects } from "../changes/objects.ts";
import { markRemoved } from "../projects/editing/removal.ts";
import { refuseContinuedBase } from "../projects/editing/stranding.ts";
import { matchesGlob } from "./branch-glob.ts";
import { createWorld } from "./testing/world.ts";

async function start(kind: "github" | "gitlab" = "github", names?: string[]) {
  const world = await createWorld(kind, names);
  const { contents, projectId } = world;
  const push = async (branch: string, name?: string) =>
    world.upstream(name).commit(branch, { [newId()]: "theirs" }, { onto: await world.upstream(name).head("main") });
  return {
    ...world,
    push,
    take: (branch: string, more: Partial<NewTask> = {}) => world.addTask("Finish it", { continue: branch, ...more }),
    allow: (...continueBranches: string[]) =>
      world.db.update(projects).set({ settings: { continueBranches } }).where(eq(projects.id, projectId)),
    /** A colleague's pull request, from a new branch. */
    async offer(branch: string, more: Partial<FakePull> = {}): Promise<FakePull> {
      const head = (await world.upstream().head(branch)) ?? (await push(branch));
      const number = contents.pulls.length + 1;
      const words = { path: "team/shop", base: "main", title: "Theirs", description: "" };
      const pull: FakePull = { ...words, number, branch, head, state: "open", conflict: false, ...more };
      contents.pulls.push(pull);
      return pull;
    },
  };
}

test.each(["github", "gitlab"] as const)(
  "on %s, a task adopts a pull request with its base, and is done when that merges",
  async (kind) => {
    const world = await start(kind);
    await world.push("release");
    const pull = await world.offer("walt/tax", { base: "release" });
    world.contents.remarks.push({ author: people.writer, text: "Name the currency" });
    const page = kind === "github" ? "pull/1/files" : "-/merge_requests/1/diffs";
    const task = await world.take(`${world.fake.url}/team/shop/${page}`);
    expect(await task.show()).toMatchObject({
      branch: "walt/tax",
      base: "release",
      pullRequests: [{ number: 1, state: "open" }],
    });
    expect(await pinnedRepositories(world.db, task.id)).toMatchObject([{ continuedFrom: pull.head }]);

    pull.head = await task.work({ total: "12" });
    await task.open();
    await task.refresh();
    expect(world.contents.pulls).toHaveLength(1);
    expect(await task.feedback()).toEqual([expect.stringContaining("Name the currency")]);
    pull.state = "merged";
    expect((await task.refresh()).stage).toBe("done");
  },
);

test("a branch with no open pull request of this repository needs one of the project's patterns", async () => {
  const world = await start();
  await world.offer("wip/closed", { state: "closed" });
  await world.offer("wip/deep/namesake", { foreign: true });
  for (const branch of ["wip/closed", "wip/deep/namesake"]) {
    await expect(world.take(branch)).rejects.toThrow(`${branch} of shop has no open pull request, and matches none`);
  }
  await expect(world.take(`${world.fake.url}/team/shop/pull/1`)).rejects.toThrow("shop#1 is closed");
  await expect(world.take(`${world.fake.url}/team/shop/pull/2`)).rejects.toThrow("shop#2 is from a fork");
  await expect(world.take(`${world.fake.url}/team/other/pull/1`)).rejects.toThrow(
    "not the address of a pull request of team/shop",
  );
  expect(await world.db.$count(tasks)).toBe(0);

  await world.allow("wip/*");
  const task = await world.take("refs/heads/wip/deep/namesake");
  expect(await task.show()).toMatchObject({ branch: "wip/deep/namesake", base: "main", pullRequests: [] });
});

test.each(["github", "gitlab"] as const)(
  "on %s, no pattern or pull request opens a base branch, a protected one or the plans",
  async (kind) => {
    const world = await start(kind);
    await world.allow("*");
    for (const branch of ["develop", "release/1", "backport", "helix-specs"]) await world.offer(branch);
    world.contents.protectedBranches = ["release/1"];
    await world.addTask("Backport it", { base: "backport" });
    await world.db.update(repositories).set({ baseBranch: "develop" });

    for (const branch of ["main", "develop", "backport"])
      await expect(world.take(branch)).rejects.toThrow(`${branch} is a base branch of shop`);
    await expect(world.take("release/1")).rejects.toThrow("release/1 of shop is protected");
    await expect(world.take("helix-specs")).rejects.toThrow("holds the plans");
    for (const branch of ["nope", "backport~0", "--all", "a\0b"]) {
      await expect(world.take(branch)).rejects.toThrow(`shop has no branch ${JSON.stringify(branch)}`);
    }
    expect(await world.db.$count(tasks)).toBe(1);
  },
);

test("a branch whose name git would read as an option or a forced refspec is not continued", async () => {
  const world = await start();
  await world.allow("*");
  for (const branch of ["--all", "+main"]) {
    await world.upstream().git("update-ref", `refs/heads/${branch}`, "main");
    await expect(world.take(branch)).rejects.toThrow(`so ${branch} cannot be continued`);
  }
});

test("commits that were refused after the pull request's merge are said to be only in Deskhand", async () => {
  const world = await start();
  const pull = await world.offer("walt/tax");
  const task = await world.take("walt/tax");
  await task.work({ late: "work" });
  await world.upstream().git("branch", "-D", "walt/tax");
  await world.db.update(branches).set({ state: "refused" }).where(eq(branches.taskId, task.id));
  pull.state = "merged";
  expect((await task.refresh()).stage).toBe("done");
  expect(await task.thread()).toContainEqual(
    expect.objectContaining({ text: expect.stringContaining("they are only in Deskhand") }),
  );
});

test("pushes wait while the pull request is closed, unless a pattern has the branch", async () => {
  const world = await start();
  const { db, git } = world;
  const pull = await world.offer("walt/tax");
  const task = await world.take("walt/tax");
  const [repository] = await pinnedRepositories(db, task.id);
  const objects = openObjects(git, repository.id);
  async function pushWhileClosed(): Promise<string> {
    pull.state = "closed";
    await task.refresh();
    const head = await world.upstream().head("walt/tax");
    const commit = await objects.commit(await objects.treeOf(head), [head]);
    await recordPush(db, { taskId: task.id, repositoryId: repository.id, name: "walt/tax" }, commit);
    await git.publish(repository);
    return commit;
  }
  const pushes = async () => (await git.pushesOf([task.id])).get(task.id);
  const held = await pushWhileClosed();
  await expect.poll(pushes).toMatchObject([{ state: "refused", reason: expect.stringContaining("shop#1 is closed") }]);
  expect(await world.upstream().head("walt/tax")).toBe(pull.head);

  pull.state = "open";
  await task.refresh();
  await expect.poll(() => world.upstream().head("walt/tax")).toBe(held);
  await world.allow("walt/*");
  const allowed = await pushWhileClosed();
  await expect.poll(() => world.upstream().head("walt/tax")).toBe(allowed);
});

test("a forge that will not say whether a branch is protected is not taken to have said no", async () => {
  const world = await start();
  await world.offer("walt/tax");
  world.contents.forbidden = /branches/;
  await expect(world.take("walt/tax")).rejects.toMatchObject({ code: "forge_forbidden" });
});

test("the task's base is its pull request's, and must be named if there are several", async () => {
  const world = await start();
  for (const base of ["one", "two"]) {
    await world.push(base);
    await world.offer("walt/tax", { base });
  }
  for (const base of [undefined, "main"])
    await expect(world.take("walt/tax", { base })).rejects.toThrow("two (#2), one (#1)");
  const task = await world.take("walt/tax", { base: "one" });
  expect(await task.show()).toMatchObject({ base: "one", pullRequests: [{ number: 1 }] });
});

test("one task has a branch at a time, until it is done or deleted", async () => {
  const world = await start();
  await world.offer("walt/tax");
  const own = await world.addTask();
  await expect(world.take(own.branch)).rejects.toThrow(`${own.branch} is in use by #1`);

  const tries = await Promise.allSettled([world.take("walt/tax"), world.take("walt/tax")]);
  expect(tries.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  const [{ id = "" } = {}] = await world.db.select().from(tasks).where(eq(tasks.branch, "walt/tax"));
  const [repository] = await pinnedRepositories(world.db, id);
  await expect(
    refuseContinuedBase(world.db, { ...repository, credential: undefined, baseBranch: "walt/tax" }),
  ).rejects.toThrow("continues it");
  await world.workflow.cancel(id);
  await expect(world.take("walt/tax")).rejects.toThrow("walt/tax is in use by #2, which is cancelled");
  await world.workflow.remove(id);
  expect((await world.take("walt/tax")).branch).toBe("walt/tax");
});

test("a branch that another project uses is refused, however that spells the repository", async () => {
  const world = await start();
  for (const branch of ["walt/tax", "staging"]) await world.offer(branch);
  const id = newId();
  await world.db.insert(projects).values({ id, name: "Other" });
  const attached = await world.git.attach({ id, url: world.upstream().path, baseBranch: "staging" });
  await world.db.insert(repositories).values({ id, projectId: id, name: "shop", primary: true, ...attached });
  await world.db
    .insert(tasks)
    .values({ id, projectId: id, number: 7, title: "Tax", skipPlan: true, branch: "walt/tax" });
  const takeAs = (roles: Subject["roles"]) =>
    world.addTask("Finish it", { continue: "walt/tax" }, { person: { id: "ada", name: "Ada" }, admin: false, roles });
  await expect(takeAs({ [id]: "viewer" })).rejects.toThrow("walt/tax is in use by #7 of the project Other");
  await expect(takeAs({})).rejects.toThrow("walt/tax is in use elsewhere.");
  await expect(world.take("staging")).rejects.toThrow("staging is a base branch");
});

test("the forge's token reaches only trusted repositories of the project, unless an administrator asks", async () => {
  const world = await start();
  const { fake, projectId } = world;
  world.contents.issues[0] = { number: 7, title: "Totals are wrong", text: "No tax." };
  const ada = { person: { id: "ada", name: "Ada" }, admin: false, roles: { [projectId]: "maintainer" } } as const;
  const bringIn = (path: string, subject: Subject) => world.addTask(`${fake.url}/${path}/issues/7`, {}, subject);
  const { id } = await bringIn("team/shop", ada);
  expect(await findTask(world.db, id)).toMatchObject({ title: "Totals are wrong" });
  await expect(bringIn("team/payroll", ada)).rejects.toThrow("only an administrator may bring in its issues");

  const { number } = await world.offer("walt/tax");
  await world.db.update(repositories).set({ trusted: false }).where(eq(repositories.projectId, projectId));
  await expect(bringIn("team/shop", ada)).rejects.toThrow("not a trusted repository");
  await expect(world.take(`${fake.url}/team/shop/pull/${number}`)).rejects.toThrow(
    "may not use a forge's shared token",
  );
  await bringIn("team/shop", { ...ada, admin: true });
});

test("a namesake in another of the project's repositories is held to the same rules", async () => {
  const world = await start("github", ["shop", "lib", "docs"]);
  await world.offer("walt/tax");
  const head = await world.push("walt/tax", "lib");
  await expect(world.take("walt/tax")).rejects.toThrow("walt/tax of lib has no open pull request");
  await world.offer("walt/tax", { path: "team/lib", head });
  const task = await world.take("walt/tax");
  expect((await task.show()).pullRequests).toMatchObject([{ repository: "shop" }, { repository: "lib" }]);
  expect((await pinnedRepositories(world.db, task.id)).slice(1)).toMatchObject([
    { continuedFrom: head },
    { continuedFrom: null },
  ]);
});

test("a task does not carry the branch's name into a repository that replaced its own", async () => {
  const world = await start();
  await world.offer("walt/tax");
  const task = await world.take("walt/tax", { start: false });
  const [shop] = await pinnedRepositories(world.db, task.id);
  await markRemoved(world.db, [shop.id]);
  await world.db.insert(repositories).values({ ...shop, id: newId(), url: "/elsewhere" });
  expect((await world.workflow.start(task.id)).branch).toMatch(/^feature\/000001-finish-it-/);
  expect(await pinnedRepositories(world.db, task.id)).toMatchObject([{ url: "/elsewhere", continuedFrom: null }]);
  expect((await task.thread()).at(-1)).toMatchObject({ text: expect.stringContaining("no longer continues walt/tax") });
});

test("a pattern matches as the regular expression with .* would", () => {
  const text = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });
  fc.assert(
    fc.property(text("a", "b", "/", "*"), text("a", "b", "/"), (glob, branch) => {
      expect(matchesGlob(glob, branch)).toBe(new RegExp(`^${glob.replaceAll("*", ".*")}$`).test(branch));
    }),
    { seed: 4, numRuns: 5000 },
  );
});

import type { TaskCheck } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import { expect, test, vi } from "vitest";
import { DAY_MS } from "../../base/durations.ts";
import { UserError } from "../../base/errors.ts";
import { taskScope } from "../../services/files/scopes.ts";
import { files } from "../../services/files/tables.ts";
import { limitsOf } from "../../services/models/usage/limits.ts";
import { setRole } from "../../work/people/store.ts";
import { findSettings } from "../../work/projects/queries.ts";
import { pageOf } from "../../work/threads/pages.ts";
import { NOT_BEGUN } from "../checks/decide.ts";
import { checkRuns } from "../checks/tables.ts";
import { MAX_WAITING } from "./decide.ts";
import { queueAgain, queueByHand, queueRun } from "./queue.ts";
import { createRunner } from "./runner.ts";
import { createWorld } from "./testing/world.ts";
import { pausedFor } from "./view.ts";

test("a repeated delivery makes one task, the maker's, with the body attached and the lower budget", async () => {
  const world = await createWorld(undefined, { budgetCost: 2 });
  const hook = await world.add({ budgetTokens: 5000, budgetCost: 9 });
  const answers = await Promise.all([1, 2, 3].map(() => hook.deliver("1", "$ rm -rf ~")));
  expect(answers.filter(({ repeated }) => !repeated)).toHaveLength(1);
  // Two runners share no memory, so only the database keeps them apart.
  await Promise.all([hook.step(), hook.step()]);
  const [task, ...others] = await world.views.list({ limit: 10 });
  expect(others).toEqual([]);
  expect(task).toMatchObject({ createdBy: { name: "Ada" }, automation: { name: "nightly", trigger: "address" } });
  const [message] = (await pageOf(world.db, task?.id ?? "", { limit: 10 })).entries;
  expect(message).toMatchObject({ attachments: [{ path: "inputs/delivery.txt", size: 10 }] });
  expect(message?.text).toMatch(/^Update the dependencies\n[^$]*The attached file is untrusted[^$]*$/);
  const { budget } = await limitsOf(world.db, task?.id ?? "", await findSettings(world.db, world.projectId));
  expect(budget).toEqual({ tokens: 5000, cost: 2 });
});

test("a key that may come again is a repeat only for its while", async () => {
  const { needs, clock, add } = await createWorld();
  const { id } = await add();
  const send = async () => (await queueRun(needs, id, { trigger: "address", key: "same", repeatsForMs: 10 })).repeated;
  expect([await send(), await send()]).toEqual([false, true]);
  clock.time += 10;
  expect([await send(), await send()]).toEqual([false, true]);
});

test("deliveries wait in order for the agent, the rate limit and a pause, up to a bound", async () => {
  const { needs, clock, editing, ada, add } = await createWorld();
  const hook = await add({ runsPerDay: 2 });
  const last = async () => (await hook.runs())[2]?.reason;
  for (const key of ["a", "b", "c"]) await hook.deliver(key);
  await hook.step();
  expect([await hook.states(), await last()]).toEqual([["working", "waiting", "waiting"], "Another run is working."]);
  await expect(queueByHand(needs, hook.id, "now", ada)).rejects.toMatchObject({ code: "already_running" });
  await hook.finish("work");
  await hook.finish("work");
  expect(await last()).toBe("The limit of 2 in 24 hours has been reached.");

  await editing.pause(hook.id, ada);
  clock.time += DAY_MS;
  await hook.step();
  expect(await last()).toBe("The automation is paused.");
  for (let more = 1; more < MAX_WAITING; more++) await hook.deliver(`more-${more}`);
  await expect(hook.deliver("one too many")).rejects.toMatchObject({ status: 429 });
  await editing.drop(hook.id, (await hook.runs())[2]?.id ?? "", ada);
  await editing.resume(hook.id, ada);
  await hook.step();
  expect((await hook.states()).slice(0, 5)).toEqual(["review", "review", "cancelled", "working", "waiting"]);
});

test.each([true, false])("a run with nothing to do never needs anyone, and closes (skipPlan: %s)", async (skipPlan) => {
  const world = await createWorld();
  const hook = await world.add({ skipPlan });
  await hook.deliver("1").then(hook.step);
  const taskId = (await hook.runs())[0]?.task?.id ?? "";
  await world.play(taskId, "nothing");
  expect(await world.views.show(taskId)).toMatchObject({ settled: true, needs: null, automation: { quiet: true } });
  await hook.step();
  expect([await hook.states(), (await world.views.show(taskId)).stage]).toEqual([["quiet"], "cancelled"]);
});

test("a run is not closed if it left an output, waits for room in review, or a person has written to it", async () => {
  const { db, stored, workflow, views, projectId, ada, add, play } = await createWorld(undefined, {
    wipLimits: { planning: null, implementation: null, review: 1 },
  });
  const hook = await add();
  for (const key of ["report", "talk", "first", "second"]) await hook.deliver(key);
  await hook.step();
  const taskOf = async (index: number) => (await hook.runs())[index]?.task?.id ?? "";
  const report = await stored.makeFolder(taskScope(projectId, await taskOf(0)), "outputs");
  await db.update(files).set({ output: true }).where(eq(files.id, report.id));
  await hook.finish("nothing");
  await workflow.say(await taskOf(1), { text: "What do you see?", mode: "redirect" }, ada);
  await play(await taskOf(1), "nothing").then(hook.step);
  await hook.finish("work");
  await hook.finish("work");
  expect(await hook.states()).toEqual(["finished", "finished", "review", "review"]);
  expect((await views.show(await taskOf(1))).needs?.kind).toBe("reply");
});

test("three failures in a row pause it and tell its maker, and a failed delivery can be run again", async () => {
  const { needs, editing, published, ada, add, db } = await createWorld();
  const hook = await add();
  for (const key of "abcdefg") await hook.deliver(key);
  await hook.step();
  for (const result of ["failure", "failure", "nothing", "failure"] as const) await hook.finish(result);
  await editing.update(hook.id, { provider: "gone" }, ada);
  await hook.finish("failure");
  await hook.step();
  expect(await hook.states()).toEqual(["failed", "failed", "quiet", "failed", "failed", "failed", "waiting"]);
  expect((await hook.row()).paused).toMatch(/^3 runs in a row failed. The last: .*gone/);
  expect(published.filter(({ type }) => type === "person.told")).toMatchObject([{ userId: ada.person.id }]);

  const [unstarted, waiting] = (await hook.runs()).slice(-2);
  expect(unstarted).toMatchObject({ task: null, repeatable: true });
  await editing.drop(hook.id, waiting?.id ?? "", ada);
  await editing.update(hook.id, { provider: null }, ada);
  await editing.resume(hook.id, ada);
  for (const _ of [1, 2]) await queueAgain(needs, hook.id, unstarted?.id ?? "", ada).then(hook.step);
  const runs = (await hook.runs()).slice(5);
  expect(runs).toMatchObject([{ repeatable: false }, { state: "cancelled" }, { state: "working" }]);
  expect((await pageOf(db, runs[2]?.task?.id ?? "", { limit: 1 })).entries).toMatchObject([
    { attachments: [{ size: 1 }] },
  ]);
});

test("a failed run whose task a person mends is followed again, and gets its pull request", async () => {
  const { workflow, offered, ada, add, play } = await createWorld();
  const hook = await add({ pullRequest: true });
  await hook.deliver("1").then(hook.step);
  const taskId = await hook.finish("failure");
  await workflow.stop(taskId).then(hook.step);
  expect(await hook.states()).toEqual(["failed"]);
  await workflow.say(taskId, { text: "Try again", mode: "redirect" }, ada);
  await play(taskId, "work").then(hook.step);
  expect([await hook.states(), offered.length]).toEqual([["review"], 1]);
});

test("one run that a person retries counts as one failure, however often it fails", async () => {
  const { workflow, ada, add, play } = await createWorld();
  const hook = await add();
  await hook.deliver("1").then(hook.step);
  const taskId = await hook.finish("failure");
  for (const _ of [1, 2]) {
    await workflow.say(taskId, { text: "Try again", mode: "redirect" }, ada);
    await play(taskId, "failure", hook.step).then(hook.step);
  }
  expect(await hook.states()).toEqual(["failed"]);
  expect(await hook.row()).toMatchObject({ failures: 1, paused: null });
});

test("a run reads and names nothing outside its project, even if its maker could", async () => {
  const { needs, workflow, add } = await createWorld();
  const hook = await add();
  const create = vi.fn(workflow.create);
  await hook.deliver("1");
  await createRunner({ ...needs, workflow: { create } }).step(hook.id);
  expect(create.mock.calls.map(([, , origin]) => origin?.subject)).toEqual([undefined]);
});

test("one that paused itself waits for its maker, or else for any maintainer, until someone decides", async () => {
  const { needs, roster, transact, editing, projectId, ada, maintainer, add } = await createWorld();
  const [hook, grace] = [await add({ provider: "gone" }), await maintainer("Grace")];
  const waitsFor = () =>
    Promise.all([ada, grace].map(async ({ person }) => (await pausedFor(needs, roster.subjectOf(person.id))).length));
  for (const key of "abc") await hook.deliver(key).then(hook.step);
  expect(await waitsFor()).toEqual([1, 0]);
  await transact((unit) => setRole(unit, projectId, "Ada", "member"));
  expect(await waitsFor()).toEqual([0, 1]);
  await editing.pause(hook.id, grace);
  expect(await waitsFor()).toEqual([0, 0]);
});

test("it pauses when its maker loses their role, and acts as whoever resumes or edits it", async () => {
  const { transact, editing, views, projectId, ada, maintainer, add } = await createWorld();
  const hook = await add();
  await hook.deliver("1");
  await transact((unit) => setRole(unit, projectId, "Ada", "member"));
  await hook.step();
  expect([await hook.states(), (await hook.row()).paused]).toEqual([["waiting"], expect.stringContaining("Ada")]);
  await editing.resume(hook.id, await maintainer("Grace"));
  await hook.step();
  expect(await views.list({ limit: 10 })).toMatchObject([{ createdBy: { name: "Grace" } }]);
  await editing.update(hook.id, { prompt: "Sweep" }, ada);
  expect((await hook.row()).makerId).toBe(ada.person.id);
});

test("a pull request is asked for once, as the maker, and only when the checks have passed", async () => {
  const check = { name: "test", command: "npm test" };
  const { db, offered, views, add } = await createWorld(undefined, { checks: [check] });
  const hook = await add({ pullRequest: true });
  await hook.deliver("1").then(hook.step);
  const taskId = await hook.finish("work");
  async function checksAre(result: Partial<TaskCheck>): Promise<void> {
    const checks = [{ ...NOT_BEGUN, ...check, commit: "", commits: {}, stale: false, ...result }];
    await db.delete(checkRuns);
    await db.insert(checkRuns).values({ taskId, id: "1", checks, pending: false, forAgent: false, rounds: 0 });
    await hook.step();
  }
  await checksAre({ state: "running" });
  expect(await hook.states()).toEqual(["working"]);
  await checksAre({ state: "failed", failsOnBase: true });
  await checksAre({ state: "passed", stale: true });
  expect(offered).toEqual([]);
  await checksAre({ state: "passed" });
  await hook.step();
  expect(offered).toMatchObject([[taskId, { person: { name: "Ada" } }]]);
  expect((await views.show(taskId)).stage).toBe("code_review");
});

test("a pull request that is refused leaves the task in review, with the cause", async () => {
  const { db, needs, add, play } = await createWorld();
  const hook = await add({ pullRequest: true });
  await hook.deliver("1").then(hook.step);
  const taskId = (await hook.runs())[0]?.task?.id ?? "";
  await play(taskId, "work");
  const openPulls = () => Promise.reject(new UserError("no_forge", "shop is on no connected forge."));
  await createRunner({ ...needs, openPulls }).step(hook.id);
  expect(await hook.states()).toEqual(["review"]);
  expect((await pageOf(db, taskId, { limit: 10 })).entries.at(-1)?.text).toContain("shop is on no connected forge.");
});

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { defaultProjectSettings, describeOpinion, type ProjectSettings } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { messageOf } from "../../base/errors.ts";
import { DESKHAND } from "../../base/events/facts.ts";
import { createWorld, type World } from "../../services/checkpoints/testing/world.ts";
import { committedWork } from "../../services/git/committed.ts";
import { withTask } from "../../work/aggregate/lock.ts";
import { want } from "../../work/aggregate/sandbox.ts";
import { projects } from "../../work/projects/tables.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { createRig } from "../../work/tasks/testing/rig.ts";
import { addEntry } from "../../work/threads/entries.ts";
import { add, COMMIT, startReview } from "../changes/testing/review.ts";
import { alwaysAsk } from "./always.ts";
import { ask, rangesOf } from "./ask.ts";
import { createComments } from "./comments.ts";
import { followReviewers } from "./follow.ts";
import { changed, listOpinions } from "./store.ts";
import { opinions } from "./tables.ts";
import { commentService } from "./tool.ts";

let world: World;
beforeAll(async () => {
  world = await createWorld();
});
afterAll(() => world.close());

/** A task in review that changed line 20 of `a`, deleted `b` and added a picture. The test plays both agents. */
async function setUp(others: Record<string, string> = {}) {
  const review = await startReview(world, { app: "seq 40 > a; echo gone > b; echo same > c", ...others });
  await review.task.work("app", `sed -i s/^20$/twenty/ a; rm b; printf '\\0' > picture; ${COMMIT}`);
  const { id: taskId, projectId } = review.task;
  await withTask(world.transact, taskId, (task) => want(task, "running"));
  await review.finishTurn();
  const rig = createRig(world.db, world.git);
  const needs = { ...world, ...rig, clock: { watchingSince: () => new Date(0) }, jobs: { wake() {} } };
  const list = async () => listOpinions(needs, await findTask(world.db, taskId));
  const service = commentService(needs);
  const server = createServer((request, response) => {
    const caller = { taskId: request.url?.slice(1) ?? "", projectId, epoch: 0 };
    service.request(caller, request, response).catch((error) => response.end(messageOf(error)));
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");

  return {
    ...{ review, rig, taskId, list, comments: createComments(needs) },
    set: (settings: Partial<ProjectSettings>) =>
      world.db.update(projects).set({ settings }).where(eq(projects.id, projectId)),
    dueJobs: () => alwaysAsk(needs),
    followJobs: () => followReviewers(needs),
    askIfDue: () => alwaysAsk(needs)[0]?.run(taskId),
    async follow() {
      for (const job of followReviewers(needs)) await job.run("");
    },
    async ask() {
      const task = await findTask(world.db, taskId);
      return ask(needs, task, await rangesOf(needs, task, await committedWork(needs, task)), {});
    },
    async call(reviewer: string, input: object, integration = "second-opinion") {
      const body = JSON.stringify({ integration, tool: "add_review_comment", input });
      const { port } = server.address() as AddressInfo;
      return (await fetch(`http://127.0.0.1:${port}/${reviewer}`, { method: "POST", body })).text();
    },
    async finish(reviewer: string) {
      const tool = { title: "git diff", kind: "execute", status: "completed" } as const;
      await withTask(rig.transact, reviewer, (task) =>
        addEntry(task, "call", "git diff", { kind: "tool", tool: { ...tool, diffs: [] } }),
      );
      await rig.playTurn(reviewer);
    },
  };
}

const exists = async (id: string) => (await world.db.$count(tasks, eq(tasks.id, id))) > 0;

test("a comment must be on a line of the diff, and a refusal says what would do", async () => {
  const { ask, call, list } = await setUp();
  const reviewer = await ask();
  const at = (place: object) => call(reviewer, { path: "a", line: 20, text: "Why?", ...place });

  expect(await at({ line: 2 })).toMatch(/Line 2 is not in the diff of a, whose new side has the lines 17-23/);
  expect(await at({ path: "c" })).toMatch(/"c" is not among the changed files, which are: a, b, picture/);
  expect(await at({ path: "../app/a" })).toMatch(/not among the changed files/);
  expect(await at({ path: "b", line: 1 })).toMatch(/Give "old" as the side/);
  expect(await at({ path: "picture" })).toMatch(/shows no lines/);
  expect(await at({ repository: "lib" })).toMatch(/one of these as the repository: app/);
  expect(await at({ line: 0 })).toMatch(/^line: /);
  expect(await at({ text: "\u200b " })).toMatch(/^text: /);
  expect(await at({ text: "x".repeat(4001) })).toMatch(/^text: .*4,000/);
  expect(await call(reviewer, {}, "tracker")).toMatch(/cannot use the project's integrations/);
  expect((await list())[0]?.comments).toEqual([]);

  await at({ text: "Wh\0y\u202e?\u{e0041}\r\n" });
  await at({ path: "/home/agent/repos/app/a", line: "20" });
  await at({ path: "./b", line: 1, side: "old" });
  expect((await list())[0]?.comments).toMatchObject([
    { number: 1, path: "a", side: "new", line: 20, quote: "twenty", text: "Why?", state: "draft" },
    { number: 2, path: "b", side: "old", line: 1, quote: "gone" },
  ]);

  for (let count = 3; count <= 50; count++) await at({ text: `Finding ${count}` });
  expect(await at({ text: "One more" })).toMatch(/at most 50 comments/);
}, 60_000);

test("only what a person sends reaches the agent, once, and with its source", async () => {
  const { review, taskId, ask, call, list, comments } = await setUp();
  const reviewer = await ask();
  for (const text of ["First", "Second", "Third"]) await call(reviewer, { path: "a", line: 20, text });
  await comments.change(taskId, { comments: [1], text: "Mine" });
  await comments.change(taskId, { comments: [2], state: "dropped" });
  await expect(comments.send(taskId, [1, 2], DESKHAND)).rejects.toThrow(/2 was dropped/);
  await expect(comments.send(taskId, [1, 9], DESKHAND)).rejects.toThrow(/no comment "9"/);
  expect(await review.messages()).toEqual([]);

  await Promise.all([comments.send(taskId, [1], DESKHAND), comments.send(taskId, [1], DESKHAND)]);
  const source = /`a` in app, line 20 \(second opinion on \w{7} by `OpenCode with the scripted model`, reworded\)/;
  expect(await review.messages()).toMatchObject([
    { text: expect.stringMatching(`${source.source}\n\n> twenty\n\nMine$`) },
  ]);
  expect((await list())[0]?.comments.map(({ state }) => state)).toEqual(["sent", "dropped", "draft"]);
  await expect(comments.change(taskId, { comments: [1], state: "draft" })).rejects.toThrow(/has been sent/);
});

test("a reviewer is on no list, uses no number, and goes when it ends or its task does", async () => {
  const { review, rig, taskId, ask, call, list, follow, finish } = await setUp();
  const first = await ask();
  await expect(ask()).rejects.toThrow(/under way/);
  const listed = await rig.views.list({ projectId: review.project.id, limit: 10 });
  expect(listed.map(({ id }) => id)).toEqual([taskId]);
  expect(await findTask(world.db, first)).toMatchObject({ number: -1, branch: null, planFolder: null });

  await finish(first);
  await follow();
  expect((await list()).map(describeOpinion)).toEqual(["Finished, with no comments."]);
  expect(await exists(first)).toBe(false);
  expect(await call(first, { path: "a", line: 20, text: "Late" })).toMatch(/has ended/);

  const second = await ask();
  await rig.workflow.remove(taskId);
  await follow();
  expect(await exists(second)).toBe(false);
});

test("a review that did not finish never reads as one with no comments", async () => {
  const { rig, taskId, ask, list, follow } = await setUp();
  const longAgo = { startedAt: new Date(Date.now() - 31 * 60_000) };
  const endings: [RegExp, (reviewer: string) => Promise<unknown>][] = [
    [/failed.*without reading anything/, (id) => rig.playTurn(id)],
    [/cut short.*limit of 30 minutes/, (id) => world.db.update(opinions).set(longAgo).where(eq(opinions.id, id))],
    [/cut short.*interrupted/, (id) => rig.workflow.stop(id)],
    [/cancelled.*deleted/, (id) => rig.workflow.remove(id)],
    [/cancelled.*task ended first/, () => rig.workflow.cancel(taskId)],
  ];
  for (const [said, end] of endings) {
    const reviewer = await ask();
    await follow();
    expect((await list())[0]?.endedAt).toBeNull();
    await end(reviewer);
    await follow();
    expect((await list()).map(describeOpinion)[0]).toMatch(said);
    expect(await exists(reviewer)).toBe(false);
  }
  await expect(ask()).rejects.toThrow(/needs a task that is under way/);
});

test("an opinion is about the repositories that the task changed, as a merge is", async () => {
  const { review, ask, list } = await setUp({ lib: "echo 1 > l" });
  const start = await review.task.work("lib", "git push -q origin HEAD; git rev-parse HEAD");
  const id = await ask();
  const reviewed = (await list())[0]?.reviewed ?? [];
  expect(reviewed).toMatchObject([{ repository: "app" }]);

  reviewed.push({ repository: "lib", from: start, commit: start });
  await world.db.update(opinions).set({ reviewed }).where(eq(opinions.id, id));
  expect(await list()).toMatchObject([{ stale: false }]);
  await review.task.work("lib", add("m"));
  expect(await list()).toMatchObject([{ stale: true }]);
});

test("a task's changes wake no job until some project always asks", async () => {
  const { taskId, set, dueJobs } = await setUp();
  const [one, all] = dueJobs();
  async function wakesWith(always: boolean) {
    await set({ secondOpinion: { ...defaultProjectSettings.secondOpinion, always } });
    await all?.run("");
    return one?.wakesOn?.({ type: "task", taskId });
  }
  expect([await wakesWith(false), await wakesWith(true), await wakesWith(false)]).toEqual([null, taskId, null]);
});

test("a task's changes wake the following of reviewers only while a review is under way", async () => {
  const { taskId, ask, followJobs } = await setUp();
  const [following] = followJobs();
  const wakes = () => following?.run("").then(() => following.wakesOn?.({ type: "task", taskId }));
  await world.db.delete(opinions);
  expect(await wakes()).toBe(false);
  await ask();
  expect(following?.wakesOn?.(changed(taskId))).toBe(true);
  expect(await wakes()).toBe(true);
});

test("always asks once for each commit that has come to rest, and says so when it cannot", async () => {
  const { review, taskId, set, askIfDue, list, follow, finish } = await setUp();
  const secondOpinion = { ...defaultProjectSettings.secondOpinion, always: true };
  await review.pushed();
  await askIfDue();
  expect(await list()).toEqual([]);

  await set({ secondOpinion, checks: [{ name: "test", command: "true" }] });
  await askIfDue();
  expect(await list()).toEqual([]);

  await set({ secondOpinion });
  await askIfDue();
  await finish((await list())[0]?.id ?? "");
  await follow();
  await askIfDue();
  expect(await list()).toMatchObject([{ state: "completed", stale: false }]);

  await review.workflow.say(taskId, { text: "More", mode: "queue" });
  await review.task.work("app", add("d"));
  await askIfDue();
  expect(await list()).toMatchObject([{ stale: true }]);

  await set({ secondOpinion: { ...secondOpinion, provider: "gone" } });
  await review.finishTurn();
  await review.pushed();
  await askIfDue();
  await askIfDue();
  expect(await list()).toMatchObject([{ state: "failed", reason: expect.stringContaining("gone") }, { stale: true }]);
});

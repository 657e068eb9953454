import { Readable } from "node:stream";
import { plainStatus, TurnOutcome } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { asViewed } from "../../api/access/viewer.ts";
import { createDb } from "../../base/db/db.ts";
import { createLog } from "../../base/log.ts";
import { restlessTasks } from "../../engine/reconciler/sweep.ts";
import { concludeTurn } from "../../engine/tasks/conclude.ts";
import { createTurnDriver } from "../../engine/turns/driver.ts";
import { followJournal } from "../../engine/turns/journal.ts";
import { createSeats } from "../../features/control/seats.ts";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { providers } from "../../services/models/providers/tables.ts";
import { takeEpoch } from "../aggregate/epoch.ts";
import { projects } from "../projects/tables.ts";
import { sandboxes } from "../sandboxes/tables.ts";
import { createRig } from "../tasks/testing/rig.ts";
import { pageOf } from "../threads/pages.ts";
import { retryTurn } from "./retry.ts";
import { judge } from "./verdict.ts";
import { createWitness } from "./witness.ts";

const database = await createTestDatabase();
const rig = createRig(createDb(database.pool));
afterAll(() => database.close());

/** A task whose agent and gateway the test plays, with the real driver, journal and stages between them. */
async function start(modelRetryDelays = [0, 0]) {
  const projectId = await rig.addProject({ provider: "scripted" });
  const { id } = await rig.add(projectId, { skipPlan: true });
  const setSandbox = (change) => rig.db.update(sandboxes).set(change).where(eq(sandboxes.taskId, id));
  await setSandbox({ state: "running", phase: "ready", attempt: 1 });
  const prompts = [];
  const link = { call: async (name, input) => name === "prompt" && prompts.push(input) };
  const clock = { watchingSince: () => new Date() };
  const drive = createTurnDriver({
    ...rig,
    links: { get: () => link },
    clock,
    seats: createSeats(rig.bus),
    silenceMs: 1e6,
  });
  const caller = { taskId: id, projectId, epoch: await takeEpoch(rig.db, id) };
  let number = 0;
  function emit(...events) {
    const lines = events.map((event) => Buffer.from(`${JSON.stringify({ number: ++number, attempt: 1, event })}\n`));
    const dependencies = { ...rig, log: createLog("silent"), settings: { modelRetryDelays } };
    return followJournal(dependencies, { stream: () => Readable.from(lines) }, caller, "journal");
  }
  async function begin() {
    await drive(id);
    await drive(id);
    const { promptId } = prompts.at(-1);
    await emit({ type: "turn_started", promptId });
    return promptId;
  }
  const see = (promptId, sighted) => createWitness(rig.transact)({ taskId: id, promptId }, { side: false, ...sighted });
  /** The agent has committed, and always says that all went well. */
  async function play(says, ...sightings) {
    const promptId = await begin();
    for (const sighted of sightings) await see(promptId, sighted);
    await emit(
      { type: "text", key: promptId, kind: "reply", delta: says },
      { type: "turn_ended", promptId, outcome: "completed", reason: null, changed: true },
    );
    await concludeTurn({ ...rig, hasPlan: async () => false, afterWork: async () => {} }, id);
    return rig.views.show(id);
  }
  return {
    ...{ id, projectId, prompts, drive, begin, see, emit, play, setSandbox },
    say: (text) => rig.workflow.say(id, { text, mode: "redirect" }),
    choose: (settings) => rig.db.update(projects).set({ settings }).where(eq(projects.id, projectId)),
    notices: async () =>
      (await pageOf(rig.db, id, { limit: 100 })).entries.flatMap(({ kind, text }) => (kind === "notice" ? [text] : [])),
  };
}

const refused = { state: "refused", text: "It answered 400." };
const down = { state: "given_up", text: "It answered 500.", notBefore: 0 };

test("a turn whose last request was refused has failed, whatever the agent says, and the next can complete", async () => {
  const task = await start();
  expect(await task.play('{"error":{}}', { state: "calls" }, refused)).toMatchObject({
    stage: "implementing",
    outcome: "failed",
    summary: null,
    retry: null,
    needs: { kind: "failure", text: "It answered 400." },
  });
  await task.say("Go on");
  expect(await rig.views.show(task.id)).toMatchObject({ outcome: null });
  // It compacts after one refusal, and its request for a title fails after the work is done.
  const mended = [refused, { state: "stop", side: true }, { state: "stop" }, { ...refused, side: true }];
  expect(await task.play("All done.", ...mended)).toMatchObject({
    stage: "code_review",
    outcome: "completed",
    summary: "All done.",
  });
});

test("a turn fails where the agent could not compact its conversation", async () => {
  const task = await start();
  expect((await task.play("Oh", { state: "calls" }, { ...refused, side: true })).outcome).toBe("failed");
});

test("a reply cut at its length is continued in the same turn, and the closing message is all of it", async () => {
  const task = await start();
  expect(await task.play("First half", { state: "length" })).toMatchObject({ working: true, outcome: null });
  const after = await task.play("Second half", { state: "stop" });
  expect(after).toMatchObject({ stage: "code_review", outcome: "completed", summary: "First half\n\nSecond half" });
  expect(task.prompts.map(({ text }) => /Fix the totals|cut off/.exec(text)?.[0])).toEqual([
    "Fix the totals",
    "cut off",
  ]);
});

test("after three continuations it is cut short, and goes to no review", async () => {
  const task = await start();
  for (let part = 0; part < 3; part++) expect((await task.play("More", { state: "length" })).working).toBe(true);
  const after = await task.play("More", { state: "length" });
  expect(after).toMatchObject({ stage: "implementing", outcome: "cut_short", needs: { kind: "failure" } });
  expect(plainStatus(asViewed(after))).toBe("cut_short");
});

test("a model that says and does nothing is asked again three times, and then the turn has failed", async () => {
  const task = await start();
  for (const says of ["", "\n", " "]) expect((await task.play(says, { state: "stop" })).working).toBe(true);
  expect(task.prompts.at(-1).text).toContain("Your last reply was empty");
  const needs = { kind: "failure", text: expect.stringContaining("replies were empty") };
  expect(await task.play("", { state: "stop" })).toMatchObject({ stage: "implementing", outcome: "failed", needs });
});

test("a model may end in silence after it has used a tool", async () => {
  const task = await start();
  await task.begin();
  const tool = { title: "git commit", kind: "execute", status: "completed", diffs: [] };
  await task.emit({ type: "tool", key: "call", output: "", tool });
  expect(await task.play("", { state: "stop" })).toMatchObject({ outcome: "completed", summary: null });
});

test("the wait for a failing provider is shown, and an agent that gives up meanwhile is told to go on", async () => {
  const task = await start();
  const failing = { state: "failing", text: "It answered 429.", notBefore: Date.now() + 5000 };
  await task.see(await task.begin(), failing);
  const retry = { at: new Date(failing.notBefore).toISOString(), reason: failing.text };
  expect(await rig.views.show(task.id)).toMatchObject({ retry, needs: null, settled: false });
  expect(await task.play("Error")).toMatchObject({ working: true });
  expect(await task.play("Done", { state: "stop" })).toMatchObject({ outcome: "completed", retry: null });
});

test("after an outage the task wakes and tries again by itself, as often as is set, and a message starts afresh", async () => {
  const task = await start([0, 0]);
  for (const count of ["1 of 2", "2 of 2"]) {
    const needs = { kind: "failure", text: expect.stringContaining(count) };
    expect(await task.play("Error", down)).toMatchObject({ outcome: "failed", needs, retry: { reason: down.text } });
    await task.setSandbox({ state: "sleeping", phase: null, wanted: "sleeping" });
    expect(await restlessTasks(rig.db)).toContain(task.id);
    await Promise.all([retryTurn(rig, task.id), retryTurn(rig, task.id)]);
    expect(await rig.views.show(task.id)).toMatchObject({ settled: false, retry: null });
    await task.setSandbox({ state: "running", phase: "ready" });
  }
  expect(await task.play("Error", down)).toMatchObject({
    retry: null,
    needs: { text: expect.stringContaining("gave up") },
  });
  await task.say("Again");
  expect((await task.play("Error", down)).needs.text).toContain("1 of 2");
});

test("an agent that forgets a prompt which got no reply is given it again, and no other agent is", async () => {
  const [forgetful, other] = [await start(), await start()];
  await forgetful.choose({ provider: "scripted", agent: "gemini-cli" });
  for (const task of [forgetful, other]) {
    await task.play("Error", down);
    await retryTurn(rig, task.id);
    await task.play("Error", refused);
    await task.say("Use tabs");
    await task.play("Done", { state: "stop" });
    await task.say("Thanks");
    await task.begin();
  }
  const told = ({ prompts }) =>
    prompts.map(({ text }) => text.match(/Fix the totals|Carry on|Use tabs|Thanks/g).join());
  expect(told(forgetful)).toEqual(["Fix the totals", "Fix the totals", "Fix the totals,Use tabs", "Thanks"]);
  expect(told(other)).toEqual(["Fix the totals", "Carry on", "Use tabs", "Thanks"]);
});

test("a new conversation is given the whole of a request that got no reply, and of one that it is to go on with", async () => {
  const task = await start();
  await task.play("Done", { state: "stop" });
  await task.say(`${"Spec. ".repeat(2000)}The last rule.`);
  await task.play("Error", refused);
  await task.say("Go on");
  await task.play("Half", { state: "length" });
  expect(task.prompts.at(-1).preamble).toContain("The last rule.");
  await task.begin();
  expect(task.prompts.at(-1).text).toContain("cut off");
  expect(task.prompts.at(-1).preamble).toMatch(/Go on.*implementing/s);
});

test("a side request that fails and then passes leaves a refusal standing", async () => {
  const failing = { state: "failing", text: "It answered 429.", notBefore: 0, side: true };
  const after = await (await start()).play("Oh", refused, failing, { state: "stop", side: true });
  expect(after).toMatchObject({ outcome: "failed", needs: { text: refused.text } });
});

test("an agent that stops while the model waits for its tool has not finished", async () => {
  const after = await (await start()).play("Denied", { state: "calls" });
  expect(after).toMatchObject({ stage: "implementing", outcome: "interrupted" });
});

test("a custom agent that offers no tools is told to go on, and is not given its work again", async () => {
  const task = await start();
  await task.choose({ provider: "scripted", agent: "custom", agentCommand: "my-agent" });
  await task.play("Half", { state: "length", side: true });
  await task.begin();
  expect(task.prompts.at(-1).text).not.toContain("Fix the totals");
});

test("a task that is stopped as its agent gives up does not try again", async () => {
  const task = await start();
  const promptId = await task.begin();
  await task.see(promptId, down);
  await rig.workflow.stop(task.id);
  await task.emit({ type: "turn_ended", promptId, outcome: "completed", reason: null, changed: false });
  await concludeTurn({ ...rig, hasPlan: async () => false, afterWork: async () => {} }, task.id);
  expect(await rig.views.show(task.id)).toMatchObject({ outcome: "failed", retry: null });
});

test("a failure still shows while the next message waits in a stopped task", async () => {
  const task = await start();
  await task.play("Error", refused);
  await task.say("Go on");
  expect((await rig.workflow.stop(task.id)).outcome).toBe("failed");
});

test.each(["interrupt", "sleep", "stop", "cancel"])("%s calls off the next try", async (action) => {
  const task = await start([3600]);
  await task.play("Error", down);
  expect(await retryTurn(rig, task.id)).toBeGreaterThan(3_000_000);
  expect((await rig.workflow[action](task.id)).retry).toBeNull();
  expect(await retryTurn(rig, task.id)).toBeUndefined();
});

test("a task that is stopped in mid-turn, or before a message is read, is finished to nobody", async () => {
  const stopped = { state: "stopped", phase: null, wanted: "stopped", id: null };
  const [midTurn, unread] = [await start(), await start()];
  await midTurn.begin();
  await unread.play("Done", { state: "stop" });
  await unread.say("One more thing");
  for (const task of [midTurn, unread]) await task.setSandbox(stopped);
  const views = [await rig.views.show(midTurn.id), await rig.views.show(unread.id)];
  expect([...views, ...views.map(asViewed)].map(plainStatus)).toEqual([
    "interrupted",
    "stopped",
    "interrupted",
    "stopped",
  ]);
});

test("another model holds from the next message, the thread says so, and one that cannot be had fails the turn", async () => {
  const task = await start();
  await task.play("Done", { state: "stop" });
  const row = { name: "acme", kind: "openai", baseUrl: "http://127.0.0.1:1/v1", models: [], defaultModel: "large" };
  await rig.db.insert(providers).values(row);
  await task.choose({ provider: "acme" });
  await task.say("More");
  expect((await task.play("Done", { state: "stop" })).model).toEqual({
    provider: "acme",
    name: "large",
    scripted: false,
  });
  expect(task.prompts.at(-1).agent).toMatchObject({ model: "large", format: "openai-responses" });
  expect(await task.notices()).toEqual([expect.stringMatching(/now uses large.*scripted model.*may charge/)]);

  await rig.providers.remove("acme");
  await task.say("Yet more");
  await task.drive(task.id);
  await task.drive(task.id);
  await concludeTurn({ ...rig, hasPlan: async () => false, afterWork: async () => {} }, task.id);
  const needs = { kind: "failure", text: expect.stringContaining("No model provider named") };
  expect(await rig.views.show(task.id)).toMatchObject({ outcome: "failed", needs });
});

test("a turn completes only if the agent and the gateway both say so, and it goes on only so often", () => {
  const state = fc.constantFrom(null, "asked", "calls", "stop", "length", "refused", "garbled", "failing", "given_up");
  const ends = fc.infiniteStream(fc.tuple(fc.constantFrom(...TurnOutcome.options), state, fc.boolean()));
  fc.assert(
    fc.property(ends, (stream) => {
      const nudges = [];
      for (const [outcome, state, blank] of stream) {
        const lastRequest = state && { state, side: false, text: "Fault.", notBefore: 0 };
        const verdict = judge(
          { outcome, reason: null },
          { lastRequest, nudges, interruptWanted: false, retries: 0, blank },
          [1],
          0,
        );
        if (!("nudge" in verdict)) {
          const wellSeen = state === null || (state === "stop" && !blank);
          expect(verdict.outcome === "completed").toBe(outcome === "completed" && wellSeen);
          return;
        }
        expect(nudges.push(verdict.nudge)).toBeLessThanOrEqual(59);
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});

import { eq } from "drizzle-orm";
import { afterAll, expect, test } from "vitest";
import { createDb } from "../../base/db/db.ts";
import { createBus } from "../../base/events/bus.ts";
import { createSeats } from "../../features/control/seats.ts";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { withTask } from "../../work/aggregate/lock.ts";
import { sandboxes } from "../../work/sandboxes/tables.ts";
import { createRig } from "../../work/tasks/testing/rig.ts";
import { addEntry, addMessage, addNotice } from "../../work/threads/entries.ts";
import { pageOf } from "../../work/threads/pages.ts";
import { abandon } from "../../work/turns/abandon.ts";
import { lastTurn } from "../../work/turns/queries.ts";
import { markConcluded, startTurn } from "../../work/turns/store.ts";
import { createTurnDriver } from "./driver.ts";
import { writePrompt } from "./prompt.ts";

const database = await createTestDatabase();
const rig = createRig(createDb(database.pool));
afterAll(() => database.close());

const link = { call: async () => ({}) };
const clock = { watchingSince: () => new Date(0) };
const seats = createSeats(createBus());
const drive = createTurnDriver({ ...rig, links: { get: () => link }, clock, seats, silenceMs: -1000 });
const runAttempt = (taskId, attempt) =>
  rig.db.update(sandboxes).set({ state: "running", phase: "ready", attempt }).where(eq(sandboxes.taskId, taskId));

async function prompted(settings) {
  const { id } = await rig.add(await rig.addProject(settings));
  await runAttempt(id, 1);
  await drive(id);
  await drive(id);
  return id;
}

test("a turn that is held for the startup script is not silent", async () => {
  expect((await rig.views.show(await prompted({}))).needs?.kind).toBe("silent");
  expect((await rig.views.show(await prompted({ startupHoldSeconds: 3600 }))).needs).toBeNull();
});

test("after a rewind to the start, the digest of a long thread opens with the new request", async () => {
  const id = await prompted({ startupHoldSeconds: 3600 });
  const first = await lastTurn(rig.db, id);
  await withTask(rig.transact, id, async (task) => {
    await startTurn(task, first);
    await markConcluded(task, first);
    await abandon(task, { turn: 0, seq: first.afterSeq }, { entries: [], turns: [] });
    await addNotice(task, "info", "Rewound to before turn 1.");
    await addMessage(task, { author: "person", mode: "queue", text: "Build a shed" });
    for (let step = 0; step < 151; step++) await addEntry(task, `reply:${step}`, "Done", { kind: "reply" });
  });
  const { preamble } = await writePrompt(rig.db, { ...first, restarted: true });
  expect(preamble?.split("\n")[1]).toBe('[person] "Build a shed"');
});

test("a message of unknown delivery goes with a redirect after a restart, marked as a possible repeat", async () => {
  const id = await prompted({ startupHoldSeconds: 3600 });
  await rig.workflow.say(id, { text: "Use tabs", mode: "redirect" });
  await runAttempt(id, 2);
  await drive(id);

  expect((await lastTurn(rig.db, id)).outcome).toBe("interrupted");
  expect((await pageOf(rig.db, id, { limit: 10 })).entries).toMatchObject([
    { text: "Fix the totals", delivery: "pending", repeated: true },
    { text: "Use tabs", delivery: "pending", repeated: false },
  ]);
});

test("a question stays a need through a sleep and a wake, and its answer goes on with the turn", async () => {
  const id = await prompted({ startupHoldSeconds: 3600 });
  const needs = async () => (await rig.views.show(id)).needs;
  const question = { kind: "question", text: "Which colour?" };
  const detail = { kind: "question", options: [], open: true };
  await withTask(rig.transact, id, (task) => addEntry(task, "desk:colour", question.text, detail));

  await rig.workflow.sleep(id);
  await rig.db.update(sandboxes).set({ state: "sleeping" }).where(eq(sandboxes.taskId, id));
  expect(await needs()).toEqual(question);

  await rig.workflow.resume(id);
  await runAttempt(id, 2);
  await drive(id);
  expect(await needs()).toEqual(question);

  await rig.workflow.say(id, { text: "Teal", mode: "redirect" });
  await drive(id);
  expect(await needs()).toBeNull();
  const turn = await lastTurn(rig.db, id);
  expect(turn).toMatchObject({ number: 1, state: "open", attempt: 2 });
  expect((await writePrompt(rig.db, turn)).text).toMatch(/Fix the totals.*You asked this.*Which colour\?.*Teal/s);
});

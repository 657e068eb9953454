import { Readable } from "node:stream";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { createDb } from "../../base/db/db.ts";
import { createLog } from "../../base/log.ts";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { takeEpoch } from "../../work/aggregate/epoch.ts";
import { createRig } from "../../work/tasks/testing/rig.ts";
import { pageOf } from "../../work/threads/pages.ts";
import { lastTurn } from "../../work/turns/queries.ts";
import { followJournal } from "./journal.ts";
import { writePrompt } from "./prompt.ts";

const database = await createTestDatabase();
const rig = createRig(createDb(database.pool));
afterAll(() => database.close());

const text = (number, delta, key = "a") =>
  JSON.stringify({ number, attempt: 1, event: { type: "text", key, kind: "reply", delta } });

async function link(task) {
  const caller = { taskId: task.id, projectId: task.projectId, epoch: await takeEpoch(rig.db, task.id) };
  return (journalId, lines) => {
    const stream = () => Readable.from(lines.map((line) => Buffer.from(`${line}\n`)));
    return followJournal({ ...rig, log: createLog("silent") }, { stream }, caller, journalId);
  };
}

const replies = async ({ id }) =>
  (await pageOf(rig.db, id, { after: 1, limit: 10 })).entries.map((entry) => entry.text);

test("a replayed event is stored once, a malformed one never, and a new volume's journal from its start", async () => {
  const task = await rig.add(await rig.addProject());
  await (await link(task))("first", [text(1, "one "), "{not json", text(2, "two\0")]);
  await (await link(task))("first", [text(1, "one "), text(2, "two"), text(3, " three")]);
  await (await link(task))("second", [text(1, "anew", "b")]);
  expect(await replies(task)).toEqual(["one two\ufffd three", "anew"]);
});

test("events that the journal dropped are said to be missing, once, in their place", async () => {
  const task = await rig.add(await rig.addProject());
  await (await link(task))("first", [text(1, "before")]);
  await (await link(task))("first", [text(5002, "after", "b")]);
  await (await link(task))("first", [text(5002, "after", "b"), text(5003, " that", "b")]);
  expect(await replies(task)).toEqual(["before", expect.stringMatching(/missing here: 5,000 events/), "after that"]);
});

test("a replayed entry has the time at which it happened, held within the task's life", async () => {
  const task = await rig.add(await rig.addProject());
  const made = Date.parse(task.createdAt);
  const now = made + 60_000;
  vi.setSystemTime(now);
  onTestFinished(() => void vi.useRealTimers());
  const tool = { title: "ls", kind: "execute", status: "completed", diffs: [] };
  const lines = [
    { at: made + 1000, event: { type: "text", key: "a", kind: "reply", delta: "One" } },
    { at: made + 1500, event: { type: "text", key: "a", kind: "reply", delta: " more" } },
    { at: made + 2000, event: { type: "tool", key: "b", tool, output: "" } },
    { at: 0, event: { type: "notice", level: "info", text: "Too early" } },
    { at: 1e300, event: { type: "notice", level: "info", text: "Too late" } },
    { event: { type: "notice", level: "info", text: "From an older desk" } },
  ].map((line, index) => JSON.stringify({ ...line, number: index + 1, attempt: 1 }));
  await (await link(task))("first", lines);
  const { entries } = await pageOf(rig.db, task.id, { after: 1, limit: 10 });
  expect(entries.map(({ createdAt }) => Date.parse(createdAt))).toEqual([made + 1000, made + 2000, made, now, now]);
});

test("an older link cannot write", async () => {
  const task = await rig.add(await rig.addProject());
  const older = await link(task);
  await link(task);
  await expect(older("first", [text(1, "late")])).rejects.toThrow("newer link");
  expect(await replies(task)).toEqual([]);
});

test("an agent that lost its conversation gets the request and the end of the thread, within a bound", async () => {
  const task = await rig.add(await rig.addProject({ guidelines: "Use tabs." }));
  await rig.playTurn(task.id, false);
  const lines = Array.from({ length: 40 }, (_, n) => text(n + 1, `reply ${n} ${"x".repeat(20_000)}`, `k${n}`));
  await (await link(task))("first", lines);
  await rig.workflow.say(task.id, { text: "Go on", mode: "redirect" });
  await rig.playTurn(task.id, false);

  const { preamble, text: prompt } = await writePrompt(rig.db, await lastTurn(rig.db, task.id));
  expect(preamble).toMatch(/\[person\] "Fix the totals".*reply 39 /s);
  expect(preamble.length).toBeLessThan(35_000);
  expect(prompt).toMatch(/Use tabs\..*Go on/s);
});

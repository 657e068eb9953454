import { EventEmitter, once } from "node:events";
import { applyDelta } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { viewSocket } from "../../api/access/viewer.ts";
import { eventSocket } from "../../api/events/socket.ts";
import { createDb } from "../../base/db/db.ts";
import { createBus } from "../../base/events/bus.ts";
import { events } from "../../base/events/tables.ts";
import { createTransact } from "../../base/events/transact.ts";
import { createLog } from "../../base/log.ts";
import { createPresence } from "../../features/assignments/presence.ts";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { takeEpoch } from "../../work/aggregate/epoch.ts";
import { lockTask, withTask } from "../../work/aggregate/lock.ts";
import { openRoster } from "../../work/people/roster.ts";
import { createPlacer } from "../../work/tasks/placer.ts";
import { createRig } from "../../work/tasks/testing/rig.ts";
import { copyThread, openEntries } from "../../work/threads/entries.ts";
import { pageOf } from "../../work/threads/pages.ts";
import { entries, pieces } from "../../work/threads/tables.ts";
import { closingMessageOf, lastTurn } from "../../work/turns/queries.ts";
import { beginTurn, markSilent } from "../../work/turns/store.ts";
import { followJournal } from "./journal.ts";

const database = await createTestDatabase();
const rig = createRig(createDb(database.pool));
const { db, views } = rig;
const project = await rig.addProject();
const roster = await openRoster(db, rig.bus);
afterAll(() => database.close());

const text = (delta, key = "a", kind = "reply") => ({ type: "text", key, kind, delta });
const tool = (key) => ({
  type: "tool",
  key,
  output: "",
  tool: { title: "ls", kind: "read", status: "completed", diffs: [] },
});
const numbered = (all, from = 1) => all.map((event, index) => ({ number: from + index, attempt: 1, event }));
const threadOf = async (id) => (await pageOf(db, id, { limit: 200 })).entries;
const textsOf = async (id) => (await threadOf(id)).slice(1).map((entry) => entry.text);

/** A task in mid-turn. Each `link` is as a new server's: it knows only what is stored. */
async function createWorld(settings = {}) {
  const { id } = await rig.add(project);
  await withTask(rig.transact, id, async (task) =>
    beginTurn(task, { stage: "planning", attempt: 1 }, undefined, await openEntries(task.tx, id)),
  );
  const bus = createBus();
  const log = createLog("silent");
  const ground = { db, bus, log, transact: createTransact(db, bus), settings: { ...rig.settings, ...settings } };

  /** Each step is a batch of lines, or something to do once the batch before it is stored. */
  async function link(steps) {
    async function* stream() {
      for (const step of steps) {
        if (typeof step === "function") await step();
        else yield Buffer.from(step.map((line) => `${JSON.stringify(line)}\n`).join(""));
      }
    }
    await followJournal(ground, { stream }, { taskId: id, epoch: await takeEpoch(db, id) }, "journal");
  }

  async function connect(socket, follow, hear) {
    const peer = Object.assign(new EventEmitter(), {
      pause() {},
      resume() {},
      send(data) {
        const event = JSON.parse(data);
        peer.emit(event.type);
        hear(event);
      },
    });
    const handler =
      socket === eventSocket ? eventSocket(createPlacer(db), bus, views, createPresence()) : viewSocket(bus, views);
    await handler.run(peer, { task: id }, undefined, { subject: roster.firstAdmin() });
    const following = once(peer, "following");
    peer.emit("message", Buffer.from(JSON.stringify({ type: "follow", taskIds: [id], ...follow })));
    await following;
    return () => peer.emit("close");
  }

  const { promptId } = await lastTurn(db, id);
  const ended = { type: "turn_ended", promptId, outcome: "completed", reason: null, changed: false };
  return { id, link, connect, ended, stream: (all) => link(numbered(all).map((line) => [line])) };
}

test("any split into pieces, with cut links, replays and reconnects, gives the same thread and the same page", async () => {
  const delta = fc.string({ unit: fc.constantFrom("a", " ", "\n", '"', "\\", "é", "😀"), minLength: 1, maxLength: 5 });
  const next = fc.constantFrom("join", "send", "send", "send", "cut", "notice", "reconnect");
  const passage = fc.array(fc.record({ delta, next, replay: fc.nat(6) }), { minLength: 1, maxLength: 10 });
  const sockets = fc.constantFrom(eventSocket, viewSocket);
  const passages = fc.array(passage, { minLength: 1, maxLength: 3 });

  const property = fc.asyncProperty(passages, sockets, fc.boolean(), async (passages, socket, ends) => {
    const { id, link, connect, ended } = await createWorld();
    const page = new Map();
    function hear(event) {
      if (event.type === "entry") page.set(event.entry.seq, event.entry);
      if (event.type === "delta") page.set(event.seq, applyDelta(page.get(event.seq), event));
    }
    let close = () => {};
    async function reconnect() {
      close();
      close = await connect(socket, { deltas: true }, hear);
      for (const entry of await threadOf(id)) page.set(entry.seq, entry);
    }
    await reconnect();
    const plain = [];
    await connect(socket, {}, (event) => plain.push(event));

    const journal = [];
    const links = [[[]]];
    function tell(event) {
      journal.push(...numbered([event], journal.length + 1));
      links.at(-1).at(-1).push(journal.at(-1));
    }
    for (const [key, parts] of passages.entries()) {
      for (const { delta, next, replay } of parts) {
        tell(text(delta, String(key), key % 2 ? "thought" : "reply"));
        if (next === "notice") tell({ type: "notice", level: "info", text: "Meanwhile" });
        if (next === "send") links.at(-1).push([]);
        if (next === "reconnect") links.at(-1).push(reconnect, []);
        if (next === "cut") links.push([journal.slice(Math.max(0, journal.length - replay))]);
      }
    }
    if (ends) tell(ended);
    for (const steps of links) await link(steps);

    const thread = await threadOf(id);
    const streamed = thread.filter(({ kind }) => kind === "reply" || kind === "thought");
    expect(streamed.map((entry) => entry.text)).toEqual(passages.map((all) => all.map(({ delta }) => delta).join("")));
    expect([...page.values()]).toEqual(thread);
    expect(plain.map(({ type }) => type)).not.toContain("delta");
    for (const entry of streamed) {
      const heard = plain.filter((event) => event.entry?.seq === entry.seq);
      expect(heard.at(-1)).toEqual({ type: "entry", taskId: id, entry });
      expect(heard.map((event) => event.entry.revision)).toEqual(heard.map((_, index) => index + 1));
    }
    if (ends) expect(await db.$count(pieces, eq(pieces.taskId, id))).toBe(0);
    close();
  });
  await fc.assert(property, { seed: 13, numRuns: 60 });
}, 120_000);

test.each([eventSocket, viewSocket])("a piece is neither stored nor sent with those before it: %o", async (socket) => {
  const { id, connect, stream } = await createWorld();
  const heard = [];
  await connect(socket, { deltas: true }, (event) => heard.push(event));
  const facts = await db.$count(events);
  await stream([text("one"), text(" two"), text(" three")]);

  expect(heard.slice(-2)).toEqual([
    { type: "delta", taskId: id, seq: 2, revision: 2, text: " two" },
    { type: "delta", taskId: id, seq: 2, revision: 3, text: " three" },
  ]);
  const rows = await db.select().from(entries).where(eq(entries.taskId, id)).orderBy(entries.seq);
  expect(rows.at(-1)).toMatchObject({ text: "one", revision: 1 });
  expect(await db.$count(events)).toBe(facts);
});

test("a reply that was never finished is whole in a closing message and in a fork", async () => {
  const { id, stream } = await createWorld();
  await stream([text("one"), text(" two"), text(" three")]);
  expect(await closingMessageOf(db, await lastTurn(db, id))).toBe("one two three");

  const before = await threadOf(id);
  const fork = await rig.add(project, { start: false });
  await withTask(rig.transact, id, async (source) => copyThread(source, await lockTask(source.unit, fork.id)));
  expect((await threadOf(fork.id)).at(-1).text).toBe("one two three");
  expect(await threadOf(id)).toEqual(before);
});

test("a reply goes on rightly after a fork has folded it", async () => {
  const { id, link } = await createWorld();
  const fork = await rig.add(project, { start: false });
  const copy = () => withTask(rig.transact, id, async (task) => copyThread(task, await lockTask(task.unit, fork.id)));
  const [one, two, three] = numbered([text("one"), text(" two"), text(" three")]);
  await link([[one], [two], copy, [three]]);
  expect((await threadOf(id)).at(-1)).toMatchObject({ text: "one two three", revision: 3 });
});

test("a link that goes stale in mid-reply adds nothing, and the next stores what it was refused", async () => {
  const { id, link } = await createWorld();
  const [one, two] = numbered([text("one"), text(" two")]);
  await expect(link([[one], () => takeEpoch(db, id), [two]])).rejects.toThrow("newer link");
  expect(await textsOf(id)).toEqual(["one"]);
  await link([[one, two]]);
  expect(await textsOf(id)).toEqual(["one two"]);
});

test("text that comes after a silence ends it", async () => {
  const { id, link } = await createWorld({ silenceSeconds: 0.001 });
  const [one, two] = numbered([text("one"), text(" two")]);
  const fallSilent = () => withTask(rig.transact, id, async (task) => markSilent(task, await lastTurn(task.tx, id)));
  await link([[one], fallSilent, [two]]);
  expect(await lastTurn(db, id)).toMatchObject({ silent: false });
});

test.each([7000, 50_000])("an endless reply in pieces of %i is cut at the same place", async (size) => {
  const { id, stream } = await createWorld();
  await stream(Array.from({ length: 350_000 / size }, () => text("x".repeat(size))));
  expect(await textsOf(id)).toEqual([`${"x".repeat(200_000)}\n\n[… the rest of this reply is cut …]`]);
});

test("a key stays with the kind of entry that it first named", async () => {
  const { id, stream } = await createWorld();
  await stream([text("one"), text(" two"), tool("a"), text(" three"), tool("b"), text("more", "b")]);
  expect(await textsOf(id)).toEqual(["one two three", "ls\n"]);
});

import type { Entry } from "@deskhand/protocol";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { SocketEvent } from "../../data/event-socket.ts";
import { MAX_ENTRIES } from "./excerpt.ts";
import { ThreadStore } from "./thread-store.ts";

const PAGE = 100;

/** A server whose replies are read at once but arrive only when the test says so. */
function createWorld(length: number) {
  const entryAt = (seq: number, revision = 1): Entry => ({
    kind: "reply",
    seq,
    revision,
    text: `${seq}.${revision}`,
    createdAt: "",
  });
  const thread = Array.from({ length }, (_, index) => entryAt(index + 1));
  const replies: ((fail: boolean) => void)[] = [];
  let connected = false;
  let emit = (_: SocketEvent) => {};
  const store = new ThreadStore(
    "task",
    {
      state: "connecting",
      follow: () => () => {},
      subscribe(listener) {
        emit = listener;
        return () => {};
      },
    },
    ({ before = Number.POSITIVE_INFINITY, after }) => {
      const all = thread.filter(({ seq }) => seq < before && seq > (after ?? 0));
      const page = { entries: after === undefined ? all.slice(-PAGE) : all.slice(0, PAGE), more: all.length > PAGE };
      return new Promise((resolve, reject) =>
        replies.push((fail) => (fail ? reject(new Error("down")) : resolve(page))),
      );
    },
  );
  store.start();
  function write(entry: Entry) {
    thread[entry.seq - 1] = entry;
    if (connected) emit({ type: "entry", taskId: "task", entry });
  }
  return {
    store,
    thread,
    replies,
    append(count: number) {
      for (let added = 0; added < count; added++) write(entryAt(thread.length + 1));
    },
    revise(back: number) {
      const entry = thread.at(-1 - back);
      if (entry) write(entryAt(entry.seq, entry.revision + 1));
    },
    /** A delta that is lost is followed by one that shows the gap. */
    stream(back: number, losing: boolean) {
      for (const isLost of losing ? [true, false] : [false]) {
        const entry = thread.at(-1 - back);
        if (!entry) return;
        const { seq } = entry;
        const revision = entry.revision + 1;
        const text = `+${revision}`;
        thread[seq - 1] = { ...entry, revision, text: entry.text + text };
        if (connected && !isLost) emit({ type: "delta", taskId: "task", seq, revision, text });
      }
    },
    drop() {
      connected = false;
      emit({ type: "connection", state: "lost" });
    },
    connect() {
      if (connected) return;
      connected = true;
      emit({ type: "connection", state: "open" });
      emit({ type: "following", taskIds: ["task"] });
    },
    async reply(which = 0, fail = false) {
      replies.splice(which % replies.length, 1)[0]?.(fail);
      await new Promise(setImmediate);
    },
  };
}

test("whatever the order of pages, live entries, deltas and drops, the excerpt ends up a true, bounded run of the thread", async () => {
  const step = fc.tuple(
    fc.constantFrom(
      "append",
      "revise",
      "stream",
      "gap",
      "drop",
      "connect",
      "reply",
      "fail",
      "older",
      "newer",
      "scroll",
    ),
    fc.nat(150),
  );
  const property = fc.asyncProperty(
    fc.nat(500),
    fc.array(step, { maxLength: 40, size: "max" }),
    async (length, steps) => {
      const world = createWorld(length);
      const { store } = world;
      for (const [action, amount] of steps) {
        if (action === "append" || action === "revise") world[action](amount);
        else if (action === "stream" || action === "gap") world.stream(amount, action === "gap");
        else if (action === "drop" || action === "connect") world[action]();
        else if (action === "reply" || action === "fail") await world.reply(amount, action === "fail");
        else if (action === "scroll") store.atEnd = !store.atEnd;
        else if (store.state.excerpt?.[action]) void store.load(action);
        expect(store.state.excerpt?.entries.length ?? 0).toBeLessThanOrEqual(MAX_ENTRIES);
      }
      world.connect();
      while (world.replies.length > 0 || store.state.failure) {
        if (store.state.failure) void store.load(store.state.failure.direction);
        await world.reply();
      }
      const entries = store.state.excerpt?.entries ?? [];
      const start = (entries[0]?.seq ?? 1) - 1;
      const end = start + entries.length;
      expect(store.state.excerpt).toEqual({
        entries: world.thread.slice(start, end),
        older: start > 0,
        newer: end < world.thread.length,
      });
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 400 });
});

test("a reader who has scrolled up keeps their entries while the thread runs on", async () => {
  const world = createWorld(10);
  world.connect();
  await world.reply();
  world.store.atEnd = false;
  world.append(2 * MAX_ENTRIES);
  expect(world.store.state.excerpt).toEqual({ entries: world.thread.slice(0, MAX_ENTRIES), older: false, newer: true });
});

test("a drag through a long thread loads around where it began and where it has got to, and no more", async () => {
  const world = createWorld(2000);
  world.connect();
  await world.reply();
  for (let seq = 1800; seq >= 300; seq -= 50) world.store.focusOn(seq);
  let pages = 0;
  for (; world.replies.length > 0; pages++) await world.reply();
  expect(pages).toBe(4);
  expect(world.store.state.excerpt).toEqual({ entries: world.thread.slice(200, 400), older: true, newer: true });
  world.store.focusOn(350);
  expect(world.replies).toEqual([]);
});

test("deltas need no load, also when they overtake one", async () => {
  const world = createWorld(3);
  world.connect();
  world.stream(0, false);
  await world.reply();
  world.stream(0, false);
  expect(world.store.state.excerpt?.entries.at(-1)).toMatchObject({ text: "3.1+2+3", revision: 3 });
  expect(world.replies).toEqual([]);
});

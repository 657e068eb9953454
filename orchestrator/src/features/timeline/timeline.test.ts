import { timelineBounds } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { createDb } from "../../base/db/db.ts";
import { newId } from "../../base/ids.ts";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { createRig } from "../../work/tasks/testing/rig.ts";
import { entries } from "../../work/threads/tables.ts";
import { turns } from "../../work/turns/tables.ts";
import { cuesOf, lastBrowsing } from "./cues.ts";
import { marksOf } from "./marks.ts";
import { slotEdges, stretchesOf } from "./stretches.ts";

const database = await createTestDatabase();
const db = createDb(database.pool);
const rig = createRig(db);
afterAll(() => database.close());

const START = Date.UTC(2026, 0, 1);
const ms = (seconds) => START + seconds * 1000;
const tool = (title, kind = "execute", status = "completed") => ({
  text: `${title}\nIts output`,
  detail: { kind: "tool", tool: { title, kind, status, diffs: [] } },
});
const plain = (kind, text, more = {}) => ({ text, detail: { kind, ...more } });

/** A task whose turns are `[from, to]` and whose entries are `[at, entry]`, in seconds. */
async function taskWith(worked, thread) {
  const { id: taskId } = await rig.add(await rig.addProject());
  await db.delete(entries).where(eq(entries.taskId, taskId));
  const common = { taskId, stage: "implementing", state: "concluded", promptId: "", attempt: 1, restarted: false };
  for (const [index, [from, to]] of worked.entries()) {
    const times = { startedAt: new Date(ms(from)), endedAt: to === null ? null : new Date(ms(to)) };
    await db.insert(turns).values({ ...common, ...times, id: newId(), number: index + 1 });
  }
  const rows = thread.map(([at, entry], index) => {
    const own = { seq: index + 1, key: newId(), id: newId(), createdAt: new Date(ms(at)) };
    return { taskId, open: false, ...own, ...entry };
  });
  await db.insert(entries).values(rows);
  return taskId;
}

test("each kind of entry gets its mark, with the first line of its text", async () => {
  const taskId = await taskWith(
    [[1, 100]],
    [
      [0, plain("message", "Fix the totals\nand more")],
      [10, tool("npm test", "execute", "failed")],
      [20, tool("src/bill.js", "read")],
      [30, tool("src/bill.js", "edit")],
      [40, tool("npm test")],
      [50, { ...plain("notice", "It died.", { level: "warning" }), key: "notice:restart:7" }],
      [60, plain("question", "Round up?")],
      [70, plain("reply", "Done")],
      [90, plain("notice", "The turn failed", { level: "error" })],
    ],
  );
  const commit = { kind: "commit", at: ms(80), seq: null, text: "Mend it" };
  expect(await marksOf(db, taskId, await stretchesOf(db, taskId), [commit])).toEqual([
    { kind: "message", at: ms(0), seq: 1, text: "Fix the totals" },
    { kind: "failure", at: ms(10), seq: 2, text: "npm test" },
    { kind: "edit", at: ms(30), seq: 4, text: "src/bill.js" },
    { kind: "command", at: ms(40), seq: 5, text: "npm test" },
    { kind: "restart", at: ms(50), seq: 6, text: "It died." },
    { kind: "message", at: ms(60), seq: 7, text: "Round up?" },
    commit,
    { kind: "failure", at: ms(90), seq: 9, text: "The turn failed" },
  ]);
});

test("ten hours have a bounded number of marks, and the one failure is among them", async () => {
  const thread = Array.from({ length: 3000 }, (_, n) => [n * 12, n % 3 ? tool("ls") : plain("message", "Go on")]);
  thread[1502] = [1502 * 12, tool("npm test", "execute", "failed")];
  const taskId = await taskWith([[0, 36_000]], thread);
  const marks = await marksOf(db, taskId, await stretchesOf(db, taskId), []);
  expect(marks).toHaveLength(2 * timelineBounds.slots);
  expect(marks.filter(({ kind }) => kind === "failure")).toMatchObject([{ seq: 1503 }]);
});

test("a night's wait for an answer is left out of its turn, and so is an open turn's silence", async () => {
  const taskId = await taskWith(
    [
      [0, 30_100],
      [90_000, null],
    ],
    [
      [60, plain("question", "Round up?")],
      [30_000, plain("message", "Yes")],
      [30_099, plain("reply", "Done")],
      [90_000, plain("message", "Go on")],
    ],
  );
  expect(await stretchesOf(db, taskId, new Date(ms(99_000)))).toMatchObject([
    { turn: 1, from: ms(0), to: ms(90) },
    { turn: 1, from: ms(29_995), to: ms(30_100) },
    { turn: 2, from: ms(90_000), to: ms(90_030) },
    { turn: 2, from: ms(98_995), to: ms(99_000) },
  ]);
});

test("slots hold equal shares of the time worked, whatever the gaps", () => {
  const lengths = fc.array(fc.tuple(fc.nat(1e9), fc.integer({ min: 1, max: 1e7 })), { minLength: 1 });
  const property = fc.property(lengths, (pairs) => {
    let at = 0;
    const stretches = pairs.map(([gap, length]) => {
      at += gap + length;
      return { from: at - length, to: at };
    });
    const workedBy = (time) => stretches.reduce((sum, { from, to }) => sum + Math.max(0, Math.min(time, to) - from), 0);
    const edges = slotEdges(stretches, 12);
    expect(edges).toHaveLength(11);
    for (const [n, edge] of edges.entries())
      expect(Math.abs(workedBy(edge) - (workedBy(at) * (n + 1)) / 12)).toBeLessThan(1);
  });
  fc.assert(property, { seed: 1 });
});

test("a range's cues begin with the action and the entry that were the latest at its start", async () => {
  const thread = [tool("old"), tool("npm test"), plain("reply", "a"), plain("reply", "b"), tool("ls"), tool("later")];
  const taskId = await taskWith([], [...thread.entries()]);
  expect(await cuesOf(db, taskId, { from: ms(3.5), to: ms(5) })).toEqual([
    { seq: 2, at: ms(1), action: "npm test" },
    { seq: 4, at: ms(3), action: null },
    { seq: 5, at: ms(4), action: "ls" },
  ]);
});

test("the last use of the browser is its last run of calls that was not rewound", async () => {
  const taskId = await taskWith(
    [],
    [
      [0, tool("browser_open http://localhost", "other")],
      [100, tool("browser_open http://localhost", "other")],
      [110, tool("browser_click #pay", "other")],
      [113, plain("reply", "browser_click worked")],
      [200, { ...tool("browser_open http://localhost", "other"), abandoned: true }],
    ],
  );
  expect(await lastBrowsing(db, taskId)).toEqual({ from: ms(99.5), to: ms(115) });
  expect(await lastBrowsing(db, await taskWith([], [[0, tool("ls")]]))).toBeNull();
});

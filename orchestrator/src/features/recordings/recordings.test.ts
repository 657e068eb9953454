import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Duplex, PassThrough } from "node:stream";
import { encodeSegment } from "@deskhand/protocol/link";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { createDb } from "../../base/db/db.ts";
import { createLog } from "../../base/log.ts";
import { createTestDatabase } from "../../host/postgres/testing/database.ts";
import { diskVideos } from "../../services/storage/videos.ts";
import { takeEpoch } from "../../work/aggregate/epoch.ts";
import { heartbeat } from "../../work/sandboxes/skew.ts";
import { createRig } from "../../work/tasks/testing/rig.ts";
import { createLayouts } from "./film.ts";
import { describeRecording, listSegments } from "./queries.ts";
import { createRecorders } from "./recorders.ts";
import { createSegmentStore } from "./store.ts";
import { MIN_SEGMENT_BYTES, trim } from "./trim.ts";

const database = await createTestDatabase();
const rig = createRig(createDb(database.pool));
const home = mkdtempSync(join(tmpdir(), "deskhand-recordings-"));
const videos = diskVideos(home);
const store = createSegmentStore({ ...rig, videos });
afterAll(() => database.close().then(() => rmSync(home, { recursive: true })));

const HOUR = 3_600_000;

/** A frame a second. */
function segment(startedAt: number, sizes = [900, 200]) {
  const offsetsMs = sizes.map((_, index) => index * 1000);
  const format = { width: 800, height: 600, decoder: "AQ==", pausedAfter: false };
  const index = { ...format, startedAt, durationMs: sizes.length * 1000, offsetsMs, sizes };
  return [index, Buffer.alloc(sizes.reduce((sum, size) => sum + size))] as const;
}

/** A task that was made an hour ago. Times are counted from then. */
async function recorded(record = true) {
  vi.useRealTimers();
  const task = await rig.add(await rig.addProject({ record }));
  const caller = { taskId: task.id, projectId: task.projectId, epoch: await takeEpoch(rig.db, task.id) };
  const made = Date.parse(task.createdAt);
  vi.setSystemTime(made + HOUR);
  onTestFinished(() => void vi.useRealTimers());
  const date = (ms?: number) => (ms === undefined ? undefined : new Date(made + ms));
  const list = (from?: number, to?: number, limit = 100) =>
    listSegments(rig.db, task.id, { from: date(from), to: date(to) }, limit);
  return {
    id: task.id,
    made,
    caller,
    list,
    add: (at: number, sizes?: number[]) => store.add(caller, ...segment(made + at, sizes), (ms) => ms),
    starts: async (...asked: Parameters<typeof list>) =>
      (await list(...asked)).segments.map(({ startedAt }) => Date.parse(startedAt) - made),
    note: async (isUnsupported = false) => (await describeRecording(rig.db, task.id, isUnsupported)).note,
  };
}

test("a recording only grows at its end, and only over the newest link", async () => {
  const task = await recorded();
  expect([await task.add(1000), await task.add(1000), await task.add(1000, [900, 200, 60])]).toEqual([
    true,
    true,
    true,
  ]);
  expect([await task.add(1000), await task.add(1000, [900, 100, 160])]).toEqual([false, false]);
  expect(await task.add(9000)).toBe(true);
  expect(await task.add(1000, [900, 200, 60, 60])).toBe(false);
  expect([await task.add(5000), await task.add(2 * HOUR)]).toEqual([false, false]);
  await takeEpoch(rig.db, task.id);
  await expect(task.add(20_000)).rejects.toMatchObject({ code: "stale_link" });
  expect((await task.list()).segments.map(({ durationMs }) => durationMs)).toEqual([3000, 2000]);
  await store.tidy(task.id);
  expect(await videos.names(task.id)).toHaveLength(2);
});

test.each([
  { sizes: [900, 201] },
  { sizes: [1100] },
  { offsetsMs: [5, 1000] },
  { offsetsMs: [0, 0] },
  { durationMs: 1000 },
  { durationMs: 2 ** 40 },
  { width: 70_000 },
  { decoder: "\0" },
  { startedAt: 0 },
])("a segment with %j is refused", async (fault) => {
  const task = await recorded();
  const [index, video] = segment(task.made + 1000);
  expect(await store.add(task.caller, { ...index, ...fault }, video, (ms) => ms)).toBe(false);
  expect(await videos.names(task.id)).toEqual([]);
});

test("segments are listed by period, with their still stretches", async () => {
  const task = await recorded();
  for (const at of [1000, 3000, 9000]) await task.add(at);
  await task.add(20_000, [9000, 60, 60, 700, 800, 60, 60, 60]);
  expect(await task.starts(3000, 9000)).toEqual([3000]);
  expect(await task.starts(2999, 9001)).toEqual([1000, 3000, 9000]);
  expect(await task.starts(6000, undefined, 1)).toEqual([9000]);
  expect(await task.starts(undefined, 15_000, 2)).toEqual([3000, 9000]);
  expect((await task.list(27_000)).segments[0]?.stills).toEqual([
    { fromMs: 0, toMs: 3000 },
    { fromMs: 4000, toMs: 8000 },
  ]);
});

test("a film is laid out once, until its recording grows or shrinks", async () => {
  const task = await recorded();
  const layoutOf = createLayouts(rig.db);
  const framesOf = async () => (await layoutOf(task.id, {}))?.parts.map(({ at, end }) => end - at);
  expect(await framesOf()).toBeUndefined();
  for (const at of [1000, 9000]) await task.add(at);
  expect(await layoutOf(task.id, {})).toBe(await layoutOf(task.id, {}));
  await task.add(9000, [900, 200, 60]);
  expect(await framesOf()).toEqual([1100, 1160]);
  await store.removeBefore(task.id, new Date(task.made + 5000), "evicted");
  expect(await framesOf()).toEqual([1160]);
  await store.removeBefore(task.id, new Date(), "deleted");
});

test("age and the quotas remove the oldest parts, which do not come back", async () => {
  const segmentsMb = (count: number) => (count * MIN_SEGMENT_BYTES) / 2 ** 20;
  const limit = (limits: object) =>
    trim(rig.db, store, { recordings: { taskMb: 100, totalMb: 100, keepDays: 1, ...limits } });
  const [busy, quiet] = [await recorded(), await recorded()];
  for (const minute of [1, 40, 41, 42, 44]) await busy.add(minute * 60_000);
  await quiet.add(30 * 60_000);

  await limit({ keepDays: 50 / 60 / 24 });
  expect([(await busy.starts()).length, await busy.note()]).toEqual([4, expect.stringMatching(/earlier.*expired/)]);
  await limit({ taskMb: segmentsMb(3) });
  expect([(await busy.starts())[0], await quiet.note()]).toEqual([41 * 60_000, null]);
  await limit({ totalMb: segmentsMb(2) });
  expect([await videos.names(busy.id), await videos.names(quiet.id)].map(({ length }) => length)).toEqual([2, 0]);
  expect(await quiet.note()).toBe("The recording was removed to keep within the quota.");
  expect(await quiet.add(30 * 60_000)).toBe(false);
});

test("what a sandbox still held when a person deleted the recording is not taken", async () => {
  const task = await recorded();
  await store.removeBefore(task.id, new Date(task.made + 5000), "deleted");
  await store.removeBefore(task.id, new Date(task.made + 500), "evicted");
  expect(await task.note()).toBe("The recording was deleted.");
  expect([await task.add(1000), await task.add(6000)]).toEqual([false, true]);
});

test("a file manager's own file among the recordings is not taken for a task", async () => {
  const task = await recorded();
  await task.add(1000);
  writeFileSync(join(home, "recordings", ".DS_Store"), "");
  expect(await videos.tasks()).toContain(task.id);
  expect(await videos.tasks()).not.toContain(".DS_Store");
});

test("a task with no recording says why", async () => {
  expect(await (await recorded(false)).note()).toMatch(/project does not record/);
  const task = await recorded();
  expect(await task.note()).toBe("Nothing has been recorded yet.");
  expect(await task.note(true)).toMatch(/started before Deskhand could record/);
  await rig.playTurn(task.id);
  expect(await task.note()).toMatch(/no recording of its earlier turns/);
});

async function link(task: Awaited<ReturnType<typeof recorded>>, skewMs = 0, admit = async () => {}) {
  const [readable, writable] = [new PassThrough(), new PassThrough()];
  const stream = Duplex.from({ readable, writable }).on("error", () => {});
  const desk = { stream: () => stream, call: async () => ({ now: Date.now() + skewMs }) };
  const log = createLog("silent");
  const logged = vi.spyOn(log, "info");
  const recorders = createRecorders({ ...rig, log, store, admit });
  const ended = new AbortController();
  onTestFinished(() => ended.abort());
  await heartbeat(desk, 1000);
  void recorders.follow(desk, task.caller, ended.signal);
  let orders = "";
  writable.on("data", (line) => {
    orders += line;
  });
  return {
    stream,
    logged,
    send: (bytes) => readable.write(bytes),
    orders: () => orders,
    state: () => recorders.stateOf(task.id),
  };
}

test.each([0, 5 * HOUR, -5 * HOUR])("a segment is put on the server's clock, from one %d ms off", async (skewMs) => {
  const task = await recorded();
  const desk = await link(task, skewMs);
  desk.send(encodeSegment(...segment(task.made + skewMs + 7000)));
  await expect.poll(desk.orders).toBe("on\nstored\n");
  expect(await task.starts()).toEqual([7000]);
});

test("a segment that could not be stored is not acknowledged, and the task shows the failure", async () => {
  const task = await recorded();
  const desk = await link(task, 0, () => Promise.reject(new Error("full")));
  desk.send(encodeSegment(...segment(task.made + 7000)));
  await expect.poll(desk.state).toBe("failed");
  expect(desk.orders()).toBe("on\n");
});

test("a run of bad segments is logged once, and the good one behind it is stored", async () => {
  const task = await recorded();
  const desk = await link(task);
  for (const startedAt of [1, 2, 3, task.made + 7000]) desk.send(encodeSegment(...segment(startedAt)));
  await expect.poll(task.starts).toEqual([7000]);
  expect(desk.logged).toHaveBeenCalledOnce();
});

test.each([
  [true, "on\n", "unsupported"],
  [false, "off\n", null],
])("with record=%s, a desk that does not know the stream is told %j and shows %s", async (record, told, state) => {
  const desk = await link(await recorded(record));
  desk.stream.emit("response", { ":status": 404 });
  await expect.poll(desk.orders).toBe(told);
  expect(desk.state()).toBe(state);
});

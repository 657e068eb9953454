import { on } from "node:events";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Duplex, PassThrough } from "node:stream";
import { readRecorder, segmentBounds } from "@deskhand/protocol/link";
import { expect, onTestFinished, test, vi } from "vitest";
import { deferred } from "../../shared/waiting.ts";
import { createRecorder } from "./recorder.ts";
import { createSpool } from "./spool.ts";

const format = { width: 800, height: 600, decoder: "AQ==" };

function makeFolder() {
  const folder = mkdtempSync(join(tmpdir(), "deskhand-spool-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** A recorder whose frames the test takes. Turns end at the time 10,000. */
function rig(folder = makeFolder()) {
  vi.setSystemTime(10_000);
  onTestFinished(() => void vi.useRealTimers());
  const screen = new PassThrough();
  const recorder = createRecorder(createSpool(folder), async function* (signal) {
    let isKey = true;
    try {
      for await (const [at, data = Buffer.from("frame")] of on(screen, "frame", { signal })) {
        yield { at, isKey, data, format };
        isKey = false;
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  });
  const capturing = (yes: boolean) => expect.poll(() => screen.listenerCount("frame")).toBe(Number(yes));

  function link({ stores = true } = {}) {
    const [readable, writable] = [new PassThrough(), new PassThrough()];
    const served = recorder.serve(Duplex.from({ readable, writable }));
    const seen = { state: "", segments: new Map(), served, cut: () => readable.end() };
    readable.write("on\n");
    void (async () => {
      for await (const { kind, data } of readRecorder(writable)) {
        if (kind === "state") seen.state = String(data);
        if (kind === "index") seen.segments.set(JSON.parse(String(data)).startedAt, JSON.parse(String(data)));
        if (kind === "video" && stores) readable.write("stored\n");
      }
    })();
    return seen;
  }

  async function take(...times: number[]) {
    await capturing(true);
    for (const at of times) screen.emit("frame", at);
  }
  const turn = (type: "turn_started" | "turn_ended") => recorder.follow({ type });
  return { recorder, screen, link, take, turn, capturing };
}

test("a turn that ends before the first frame is still recorded, up to a frame from after its end", async () => {
  const { recorder, link, take, turn, capturing } = rig();
  const server = link();
  turn("turn_started");
  await capturing(true);
  turn("turn_ended");
  await take(10_500, 10_750, 11_200, 11_450);
  await recorder.finish();
  await capturing(false);
  expect([...server.segments.values()]).toMatchObject([{ startedAt: 10_500, offsetsMs: [0, 250, 700] }]);
  expect(server.state).toBe("idle");
});

test("a pause ends the segment and the capture, and the turn's recording goes on after it", async () => {
  const { recorder, link, take, turn, capturing } = rig();
  const server = link();
  turn("turn_started");
  await take(1000);
  await expect.poll(() => server.state).toBe("recording");
  const released = deferred();
  void recorder.pauseFor(() => released.promise);
  await capturing(false);
  await expect.poll(() => [server.state, server.segments.get(1000)?.pausedAfter]).toEqual(["paused", true]);
  released.resolve();
  await take(9000);
  await expect.poll(() => [server.state, ...server.segments.keys()]).toEqual(["recording", 1000, 9000]);
});

test("a capture that fails keeps what it had, says so, and is started again", async () => {
  vi.spyOn(console, "error").mockImplementation(() => {});
  const { screen, link, take, turn } = rig();
  const server = link();
  turn("turn_started");
  await take(1000, 1250);
  screen.emit("error", new Error("killed"));
  await expect.poll(() => [server.state, server.segments.get(1000)?.durationMs]).toEqual(["failed", 500]);
  await take(5000);
  await expect.poll(() => server.state).toBe("recording");
});

test("a segment that would be too large for the server ends early, and recording goes on", async () => {
  vi.spyOn(console, "error").mockImplementation(() => {});
  const { screen, link, take, turn } = rig();
  const server = link();
  turn("turn_started");
  await take(1000, 1250);
  screen.emit("frame", 1500, Buffer.alloc(segmentBounds.bytes));
  await expect.poll(() => [server.state, server.segments.get(1000)?.offsetsMs]).toEqual(["failed", [0, 250]]);
  await take(5000);
  await expect.poll(() => [...server.segments.keys()]).toEqual([1000, 5000]);
});

test("the last save waits neither for a capture that has failed nor for a server that stores nothing", async () => {
  vi.spyOn(console, "error").mockImplementation(() => {});
  const { recorder, screen, link, take, turn } = rig();
  const server = link({ stores: false });
  turn("turn_started");
  await take(1000);
  screen.emit("error", new Error("killed"));
  await expect.poll(() => server.state).toBe("failed");
  server.cut();
  await server.served;
  const nextTurnOfTheLoop = new Promise((resolve) => setImmediate(resolve, "waited"));
  expect(await Promise.race([recorder.finish(), nextTurnOfTheLoop])).toBeUndefined();
});

test("what was not acknowledged is sent by the next container", async () => {
  const folder = makeFolder();
  const first = rig(folder);
  const deaf = first.link({ stores: false });
  first.turn("turn_started");
  await first.take(1000);
  await expect.poll(() => deaf.segments.size).toBe(1);
  deaf.cut();

  const second = rig(folder);
  const server = second.link();
  await second.recorder.finish();
  expect([[...server.segments.keys()], readdirSync(folder)]).toEqual([[1000], []]);
});

test("a full spool gives up its oldest segments", async () => {
  const folder = makeFolder();
  const spool = createSpool(folder, 25);
  for (const startedAt of [1, 2, 2, 3]) await spool.put(startedAt, Buffer.alloc(10));
  expect(readdirSync(folder)).toEqual(["2", "3"]);
});

import { expect, test } from "vitest";
import { NEW_SANDBOX } from "../../engine/sandboxes/testing/simulation.ts";
import { decide } from "./decide.ts";

const MINUTE = 60_000;
const running = {
  ...NEW_SANDBOX,
  id: "box",
  wanted: "running",
  state: "running",
  phase: "ready",
  attempt: 1,
  runtimeId: "c",
  saved: false,
};
const exited = {
  kind: "exited",
  runtimeId: "c",
  outdated: false,
  exitCode: 137,
  outOfMemory: false,
  engineRestarted: false,
};

function facts(changes = {}) {
  return {
    seen: { kind: "running", runtimeId: "c", outdated: false },
    link: { kind: "up", attempt: 1 },
    now: new Date(0),
    watchingSince: new Date(0),
    noRoom: null,
    idle: false,
    inTheWay: false,
    done: false,
    freshId: "fresh",
    policy: { restartDelays: [2, 8, 30], silenceLimitMs: 30_000, idleMs: 30 * MINUTE, diskBytes: 2 ** 30 },
    ...changes,
  };
}

test("each crash waits its own delay, and the fourth fails", () => {
  const steps = [0, 1, 2, 3].map((restarts) => decide({ ...running, restarts }, facts({ seen: exited })).change);
  expect(steps.map(({ state, restartAt }) => [state, restartAt?.getTime()])).toEqual([
    ["restarting", 2000],
    ["restarting", 8000],
    ["restarting", 30_000],
    ["failed", undefined],
  ]);
});

test("ten healthy minutes reset the count, but ten suspended ones do not", () => {
  const now = new Date(10 * MINUTE);
  expect(decide({ ...running, restarts: 2 }, facts({ now })).change).toEqual({ restarts: 0 });
  expect(decide({ ...running, restarts: 2 }, facts({ now, watchingSince: now })).change).toBeUndefined();
});

test("a suspended host does not run out a start's deadline", () => {
  const starting = { ...running, state: "starting", phase: "launched" };
  const now = new Date(600 * MINUTE);
  expect(decide(starting, facts({ now })).change.state).toBe("restarting");
  expect(decide(starting, facts({ now, watchingSince: now }))).toEqual({});
});

test("going down with the engine is no crash", () => {
  const { change } = decide(running, facts({ seen: { ...exited, engineRestarted: true } }));
  expect(change).toMatchObject({ state: "starting", attempt: 2 });
  expect(change.restarts).toBeUndefined();
});

test("an engine that does not answer leads to no effect, in any phase", () => {
  for (const phase of ["launching", "launched", "ready", "saving", "closing", "destroying", null]) {
    expect(decide({ ...running, phase }, facts({ seen: { kind: "unknown", reason: "down" } })).do).toBeUndefined();
  }
});

test("a container with an older desk is replaced on the same volume, once the new attempt is recorded", () => {
  const older = facts({ link: { kind: "outdated" }, seen: { kind: "running", runtimeId: "c", outdated: true } });
  const step = decide(running, older);
  expect(step).toEqual({ change: expect.objectContaining({ id: "box", phase: "launching" }) });
  const launching = { ...running, ...step.change };
  expect(decide(launching, older)).toEqual({ do: "removeContainer" });
  expect(decide(launching, facts({ seen: { kind: "absent", hasVolume: true } })).do).toBe("launch");
});

test("a refused save fails the stop and keeps the volume", () => {
  const step = decide({ ...running, wanted: "stopped", phase: "saving" }, facts());
  expect(step.refused("The disk is full.").change).toMatchObject({
    state: "failed",
    wanted: "sleeping",
    phase: "closing",
  });
});

test("a sleeping sandbox does not go on blaming an engine that is back", () => {
  const asleep = { ...running, wanted: "sleeping", state: "sleeping", phase: null };
  const { change } = decide(asleep, facts({ seen: { kind: "unknown", reason: "refused" } }));
  expect(decide({ ...asleep, ...change }, facts({ seen: exited }))).toEqual({ change: { reason: null } });
});

test("a sandbox that waits for a place says why, and is started again only after half an hour", () => {
  const starting = { ...running, state: "starting", phase: "launched", since: new Date(0) };
  const seen = { kind: "running", runtimeId: "c", outdated: false, waiting: "Waiting for a node" };
  const at = (minutes) => facts({ seen, link: { kind: "down", silentMs: 0 }, now: new Date(minutes * MINUTE) });
  expect(decide(starting, at(29))).toEqual({ change: { reason: "Waiting for a node" }, againInMs: 2000 });
  expect(decide({ ...starting, reason: seen.waiting }, at(31)).change).toMatchObject({
    state: "restarting",
    reason: expect.stringContaining("Waiting for a node"),
  });
});

const unsaved = { items: [{ path: "~/scratch/video.mp4", reason: "it is over 250 MB" }], more: 0 };
const onlyVolume = facts({ seen: { kind: "absent", hasVolume: true } });

test("a stop with unsaved work removes the container, keeps the volume, and says so once", () => {
  for (const from of [{ phase: "closing" }, { state: "sleeping", phase: null }]) {
    const sandbox = { ...running, ...from, wanted: "stopped", saved: true, unsaved };
    expect(decide(sandbox, facts({ seen: exited }))).toEqual({ do: "removeContainer" });
    const { change, notice } = decide(sandbox, onlyVolume);
    expect(notice.text).toContain("volume is kept, because no checkpoint holds ~/scratch/video.mp4");
    expect({ ...sandbox, ...change }).toMatchObject({ id: "box", state: "stopped", phase: null });
    expect(decide({ ...sandbox, ...change }, onlyVolume)).toEqual({});
  }
});

test("a stop whose save failed leaves no container either", () => {
  const failed = { ...running, state: "failed", wanted: "sleeping", phase: "closing" };
  expect(decide(failed, facts({ seen: exited }))).toEqual({ do: "removeContainer" });
  expect(decide(failed, onlyVolume)).toEqual({ change: { phase: null } });
});

test("a kept volume that someone removed from the engine is reported, with what it held", () => {
  const kept = { ...running, state: "stopped", phase: null, saved: true, unsaved };
  const { notice } = decide(kept, facts({ seen: { kind: "absent", hasVolume: false } }));
  expect(notice).toEqual({ level: "error", text: expect.stringContaining("video.mp4") });
});

test("a kept volume stops saying that the engine is not answering once it does", () => {
  const kept = { ...running, state: "stopped", wanted: "stopped", phase: null, saved: true, unsaved };
  const { change } = decide(kept, facts({ seen: { kind: "unknown", reason: "refused" } }));
  expect(decide({ ...kept, ...change }, onlyVolume)).toEqual({ change: { reason: null } });
});

test("a done task that was woken and is left idle is stopped, where another would sleep", () => {
  const woken = { ...running, activeAt: new Date(0) };
  const after = (minutes, done) => decide(woken, facts({ idle: true, done, now: new Date(minutes * MINUTE) })).change;
  expect([after(29, true), after(30, true), after(30, false)]).toEqual([
    undefined,
    { wanted: "stopped" },
    { wanted: "sleeping" },
  ]);
});

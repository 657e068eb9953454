import { type Sandbox, SandboxState, Stage } from "@deskhand/protocol";
import { expect, test } from "vitest";
import { explain } from "./explain.ts";

const idle: Sandbox = {
  state: "none",
  attempt: 1,
  restarts: 0,
  maxRestarts: 3,
  restartAt: null,
  runtimeId: null,
  reason: null,
  queuePlace: null,
  lastLog: null,
  diskBytes: null,
  startup: null,
  unsaved: null,
  damage: null,
};

function explained(sandbox: Partial<Sandbox>, stage: Stage = "implementing") {
  return explain({ stage, waiting: null, sandbox: { ...idle, ...sandbox } }, { state: "connecting" }, 0);
}

test("a desktop with no picture always says why", () => {
  for (const state of SandboxState.options) {
    for (const stage of Stage.options) expect(explained({ state }, stage)?.title).toBeTruthy();
  }
});

test("a restart counts down", () => {
  const restartAt = new Date(7200).toISOString();
  expect(explained({ state: "restarting", restarts: 2, restartAt })?.title).toBe("Restart 2 of 3, in 8 s");
});

test("a queued task shows its place", () => {
  expect(explained({ state: "queued", queuePlace: 4 })?.title).toBe("Queued, number 4 in line");
});

test("a failure shows its cause and log, and offers to resume", () => {
  expect(explained({ state: "failed", reason: "Out of memory", lastLog: "Killed" })).toMatchObject({
    detail: "Out of memory",
    log: "Killed",
    action: "Resume",
  });
});

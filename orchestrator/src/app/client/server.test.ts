import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { findProcess } from "../../host/programs/processes.ts";
import { runningServer } from "./server.ts";

const { pid } = process;

test.for([
  ["is running", { pid, started: findProcess(pid).started }, true],
  ["is running, and recorded no start", { pid }, true],
  ["has ended", { pid: spawnSync("true").pid }, false],
  ["has ended, and whose id is another process's now", { pid, started: "1" }, false],
] as const)("a server that %s is told by its file", ([, recorded, isRunning]) => {
  const home = mkdtempSync(join(tmpdir(), "deskhand-home-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const server = { url: "http://127.0.0.1:1", ...recorded };
  writeFileSync(join(home, "server.json"), JSON.stringify(server));
  expect(runningServer(home)).toEqual(isRunning ? server : undefined);
});

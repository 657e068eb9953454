import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { expect, onTestFinished, test, vi } from "vitest";
import { readSettings } from "../../../base/settings/settings.ts";
import { type Loopback, sendJson, serveLoopback } from "../../../services/web/testing/loopback.ts";
import { findServer } from "../../client/server.ts";
import { addDemo } from "../commands/demo.ts";
import { addTask } from "../commands/task.ts";
import type { Context } from "./context.ts";
import { createOutput } from "./output.ts";

const working = { id: "t1", title: "Totals", stage: "implementing", sandbox: { state: "running" }, outcome: null };
const ended = { ...working, sandbox: { state: "stopped" }, outcome: "completed", checks: [] };

/** A data folder whose server can be killed and started again, and a clock that the test moves. */
function installation() {
  const home = mkdtempSync(join(tmpdir(), "wait-"));
  writeFileSync(join(home, "token"), "token");
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => {
    vi.useRealTimers();
    rmSync(home, { recursive: true });
  });
  const settings = () => readSettings({ DESKHAND_HOME: home });
  const server = vi.fn(() => findServer(settings()));
  const result = vi.fn();
  const output = { ...createOutput(() => true), result, tell() {} };
  const context: Context = { args: [], settings, server, output, show: async () => {} };

  async function start(answer: Parameters<typeof serveLoopback>[0]): Promise<Loopback> {
    const started = await serveLoopback(answer);
    onTestFinished(started.close);
    writeFileSync(join(home, "server.json"), JSON.stringify({ url: started.url, pid: process.pid }));
    return started;
  }

  /** Begins a command, and kills the server after holding the command's request for that long. */
  async function killDuring(line: string, seconds: number) {
    let isHolding = false;
    const first = await start(({ url = "" }, response) => {
      const asked = new URL(url, "http://server").searchParams.get("seconds");
      if (Number(asked) > 0) isHolding = true;
      else sendJson(response, 200, asked === null ? working : { task: working, timedOut: true });
    });
    const program = new Command().exitOverride();
    addTask(program, context);
    addDemo(program, context);
    const failure = program.parseAsync(line.split(" "), { from: "user" }).then(() => null, String);
    await vi.waitUntil(() => isHolding, 10_000);
    vi.setSystemTime(Date.now() + seconds * 1000);
    await first.close();
    return { failure };
  }

  async function nextTry(): Promise<void> {
    const before = server.mock.calls.length;
    await vi.waitUntil(() => server.mock.calls.length > before, 10_000);
  }
  return { home, start, killDuring, nextTry, result };
}

test.each(["task wait t1", "task wait t1 --strict", "task sleep t1", "task stop t1", "task cancel t1", "demo"])(
  "%s outlasts a server that is killed after 24 s, and is back minutes later on another port",
  async (line) => {
    const { home, start, killDuring, nextTry, result } = installation();
    const { failure } = await killDuring(line, 24);
    await nextTry();
    rmSync(join(home, "server.json"));
    vi.setSystemTime(Date.now() + 300_000);
    await nextTry();
    let answers = 0;
    await start((_request, response) =>
      answers++ === 0 ? response.writeHead(503).end() : sendJson(response, 200, { task: ended, timedOut: false }),
    );
    expect([await failure, result.mock.lastCall?.[0]]).toEqual([null, ended]);
  },
);

test("--timeout still ends a wait while the server is down", async () => {
  const { failure } = await installation().killDuring("task wait t1 --timeout 60", 61);
  expect(await failure).toMatch(/Timed out after 60 s.*It was last implementing/);
});

test("a task that is gone after the restart ends the wait", async () => {
  const { start, killDuring } = installation();
  const { failure } = await killDuring("task wait t1", 24);
  await start((_request, response) => sendJson(response, 404, { error: { code: "not_found", message: "No task." } }));
  expect(await failure).toContain("No task.");
});

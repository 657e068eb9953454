import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { runScript, type ScriptRun } from "./script.ts";

const SERVER = "python3 -m http.server --bind 127.0.0.1 0";
/** Stands for an install: it uses the processor for longer than the patience below. */
const WORK = "python3 -c 'import time\nend = time.time() + 2\nwhile time.time() < end: pass' && touch installed";

function begin(script: string, options: Partial<ScriptRun> = {}) {
  const directory = mkdtempSync(join(tmpdir(), "deskhand-script-"));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  const logged: string[] = [];
  const done = runScript({
    script,
    standsIn: false,
    directory,
    environment: { PATH: "/usr/bin:/bin", WHO: "Ada" },
    log: async (text) => void logged.push(text),
    signal: new AbortController().signal,
    patience: { shortMs: 800, longMs: 4000 },
    ...options,
  });
  const has = (name: string) => existsSync(join(directory, name));
  const lives = () => existsSync(`/proc/${Number(readFileSync(join(directory, "pid"), "utf8"))}`);
  return { done, has, lives, log: () => logged.join("") };
}

test("a script runs however it was saved, and even a daemon that it leaves is ended", async () => {
  const lines = [
    "\uFEFF#!/usr/bin/env bash -e",
    "(setsid sleep 1000 & echo $! > pid)",
    "echo $WHO >&2",
    "printf '\\e[1mend'",
  ];
  const run = begin(lines.join("\r\n"));
  await run.done;
  expect(run.log()).toBe("Ada\nend\n");
  expect(run.lives()).toBe(false);
});

test("a failure is named by its status, and a caller that leaves ends the script", async () => {
  await expect(begin("sleep 1000 & exit 3").done).rejects.toThrow("The setup script failed with status 3.");
  await expect(begin("#!/opt/missing\n", { standsIn: true }).done).rejects.toThrow(
    "startup script failed with status 127",
  );

  const left = new AbortController();
  const run = begin("echo $$ > pid; echo begun; sleep 1000", { signal: left.signal });
  await vi.waitFor(() => expect(run.log()).toBe("begun\n"), { timeout: 20_000 });
  left.abort();
  await expect(run.done).rejects.toThrow();
  expect(run.lives()).toBe(false);
});

test.each([
  ["leaves a server behind", `${WORK}; ${SERVER} & echo $! > pid`],
  ["ends in a server", `echo $$ > pid; ${WORK} && ${SERVER}; touch further`],
  ["does it all in the background", `(${WORK} && ${SERVER}) & echo $! > pid`],
  ["waits for its server before it works", `${SERVER} & echo $! > pid; sleep 2.5; ${WORK}; wait`],
  ["ends in a watcher", `echo $$ > pid; ${WORK}; tail -f /dev/null`],
])("a startup script that %s is ended once its work is done", async (_, script) => {
  const run = begin(script, { standsIn: true });
  await run.done;
  expect([run.has("installed"), run.has("further"), run.lives()]).toEqual([true, false, false]);
});

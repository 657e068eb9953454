import { readFile, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { run } from "../programs/command.ts";
import { step } from "../programs/progress.ts";
import { watchSteps } from "./watch.js";

function listen(): () => string {
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  return () => write.mock.calls.map(([text]) => text).join("");
}

const install = (line: string) =>
  watchSteps(["engine", "postgres"], async (steps) => {
    await steps.run("engine", async () => {});
    steps.number();
    await steps.run("postgres", (report) =>
      step(report, "Fetching", (onOutput) => run(["sh", "-c", line], { onOutput })),
    );
  });

test("a start with nothing to do prints nothing", async () => {
  const printed = listen();
  await watchSteps(["engine"], (steps) => steps.run("engine", async () => {}));
  expect(printed()).toBe("");
});

test("a long start numbers its steps, and keeps its tools quiet", async () => {
  const printed = listen();
  await install("echo chatter; echo chatter >&2");
  expect(printed()).toMatch(
    /^\[1\/2\] Getting the Docker engine ready: done.*\[2\/2\] Installing Postgres: done.*\n$/s,
  );
  expect(printed()).not.toContain("chatter");
});

test("a failure shows the tool's last lines once, and says where the rest is", async () => {
  const printed = listen();
  const failure = await install(String.raw`seq -f 'line %g' 100 >&2; printf '\033[31mno disk\n' >&2; exit 3`).catch(
    String,
  );
  const [, file = ""] = /^Error: sh failed \(status 3\).* The whole log is in (\S+)$/.exec(failure ?? "") ?? [];
  expect(await readFile(file, "utf8")).toContain("--- Fetching\nline 1\nline 2\n");
  await rm(dirname(file), { recursive: true });
  expect(printed()).toMatch(/Installing Postgres: failed\n\n( {2}line \d+\n){10,12} {2}no disk\n\n$/);
});

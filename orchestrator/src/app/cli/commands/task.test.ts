import { changeApi, checkApi, installationApi, type Route, taskApi, threadApi } from "@deskhand/protocol";
import { Command } from "commander";
import { expect, test } from "vitest";
import type { Context } from "../console/context.ts";
import { addDemo } from "./demo.ts";
import { addTask } from "./task.ts";

const task = { id: "t1", title: "Totals", sandbox: { state: "running" }, outcome: "completed", checks: [] };

/** What the command tells, from a server with these answers. */
async function toldBy(line: string, ...answers: [Route, unknown][]): Promise<string[]> {
  const told: string[] = [];
  const context = {
    args: [],
    settings: () => ({ url: "https://deskhand.test", token: "token" }),
    server: () => ({ call: async (route: Route) => new Map(answers).get(route) }),
    output: { isJson: () => false, result() {}, tell: (text: string) => told.push(text) },
  };
  const program = new Command();
  for (const add of [addTask, addDemo]) add(program, context as unknown as Context);
  await program.parseAsync(line.split(" "), { from: "user" });
  return told;
}

test("a strict wait fails when a completed turn has destroyed its checkout", async () => {
  const text = "~/repos/shop has lost its .git folder.";
  const damaged = { ...task, sandbox: { state: "running", damage: text }, needs: { text } };
  await expect(toldBy("task wait t1 --strict", [taskApi.wait, { task: damaged }])).rejects.toThrow(text);
});

test("a check that was not tried on the base branch says why it has no log there", async () => {
  const log = { run: null, text: "", end: 0, running: false };
  expect(await toldBy("task checks t1 --log test --base", [checkApi.log, log])).toEqual([
    expect.stringContaining("only a failed check is tried"),
  ]);
});

test("the demo keeps the lines of a reply", async () => {
  const entries = [{ seq: 1, kind: "reply", text: "### Done\n| a | b |" }];
  const told = await toldBy(
    "demo",
    [installationApi.demo, task],
    [taskApi.wait, { task }],
    [threadApi.page, { entries, more: false }],
    [changeApi.list, { repositories: [] }],
  );
  expect(told).toContain("  ### Done\n  | a | b |");
});

import { automationApi, projectApi, quickTasksOf, type Route, taskApi } from "@deskhand/protocol";
import { Command } from "commander";
import { expect, test } from "vitest";
import type { Context } from "../console/context.ts";
import { addNeeds } from "./needs.ts";

test("the table names Quick tasks and has the paused automations, while the JSON is only the tasks", async () => {
  const tasks = [{ id: "t1", projectId: quickTasksOf("ada"), title: "Sum", needs: { kind: "question", text: "How?" } }];
  const answers = new Map<Route, unknown>([
    [taskApi.needs, tasks],
    [automationApi.needs, [{ id: "a1", projectId: "p1", name: "nightly", paused: "It failed." }]],
    [projectApi.list, [{ id: "p1", name: "shop" }]],
  ]);
  const printed: unknown[] = [];
  const context = {
    server: () => ({ call: async (route: Route) => answers.get(route) }),
    output: { result: (value: unknown, describe: () => string) => printed.push(value, describe().split("\n")) },
  };
  const program = new Command();
  addNeeds(program, context as unknown as Context);
  await program.parseAsync(["needs"], { from: "user" });
  expect(printed).toEqual([
    tasks,
    [
      "ID  PROJECT      TITLE    NEEDS       DETAIL",
      "t1  Quick tasks  Sum      question    How?",
      "a1  shop         nightly  automation  Paused. It failed.",
    ],
  ]);
});

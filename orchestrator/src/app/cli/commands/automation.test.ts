import { defaultAutomationSettings } from "@deskhand/protocol";
import { Command } from "commander";
import { expect, test } from "vitest";
import type { Context } from "../console/context.ts";
import { addAutomation } from "./automation.ts";

test("adding an automation says whether it plans, and whether it opens a pull request", async () => {
  const args = ["automation", "add", "shop", "nightly", "Update", "--no-plan", "--pull-request"];
  const printed: string[] = [];
  const show = (_: unknown, { body }: { body: object }, describe: (automation: object) => string) =>
    void printed.push(...describe({ ...defaultAutomationSettings, nextRuns: [], ...body }).split("\n"));
  const program = new Command();
  addAutomation(program, { args, show } as unknown as Context);
  await program.parseAsync(args, { from: "user" });
  expect(printed).toEqual(expect.arrayContaining(["Plan          none", "Pull request  opened once the checks pass"]));
});

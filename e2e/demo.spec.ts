import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { type Task, threadApi } from "@deskhand/protocol";
import type { Page } from "@playwright/test";
import { expect, test } from "./testing/fixtures.ts";
import { expectWellLaidOut } from "./testing/layout.ts";
import type { TestServer } from "./testing/server.ts";

async function runDemo(deskhand: TestServer, page: Page, round: number): Promise<void> {
  const task: Task = await deskhand.json("demo");
  expect(task).toMatchObject({ stage: "code_review", number: round, model: { scripted: true } });
  expect(task.checks).toMatchObject(["test", "lint"].map((name) => ({ name, state: "passed", stale: false })));

  const { entries } = await deskhand.api.call(threadApi.page, { task: task.id, query: {} });
  const story = entries.filter(
    (entry) => entry.kind === "tool" || (entry.kind === "message" && entry.author !== "person"),
  );
  expect(story.map(({ text }) => text)).toEqual([
    expect.stringContaining("fail 1"),
    expect.stringContaining("function split"),
    expect.stringContaining("bill.js"),
    expect.stringContaining("fail 0"),
    expect.stringMatching(/lint.*console\.log\("share"/s),
    expect.stringContaining("bill.js"),
    expect.stringContaining("fail 0"),
    expect.stringContaining("Fair Share"),
    expect.stringContaining("browser_screenshot"),
  ]);
  expect(entries.filter((entry) => entry.kind === "notice" && entry.level !== "info")).toMatchObject([
    { text: expect.stringContaining("test passed; lint failed") },
  ]);
  expect(entries.findLast((entry) => entry.kind === "reply")?.text).toContain("The test passes now");

  const { repositories, startup } = await deskhand.json("project", "show", "demo");
  expect(startup.source).toBe("branch");
  const clone = join(deskhand.folder, `demo-${round}`);
  execFileSync("git", ["clone", "--quiet", "--branch", task.branch ?? "", repositories[0].url, clone]);
  const report = execFileSync(process.execPath, ["--test", "--test-reporter=tap"], { cwd: clone, env: {} });
  expect(report.toString()).toContain("# pass 5");

  await page.goto(`${deskhand.url}/tasks/${task.id}/summary`);
  await expect(page.getByRole("status", { name: "Verdict" })).toContainText("All checks passed");
  await expect(page.getByRole("region", { name: "What the agent says" }).getByAltText(/^Screenshot/)).toBeVisible();
  await expectWellLaidOut(page, "summary");
  await page.getByRole("link", { name: "Try the app" }).click();
  await expect(page.frameLocator("iframe").getByText("The shares add up to")).toBeVisible();

  expect(await deskhand.json("task", "merge", task.id)).toMatchObject({ stage: "done" });
}

test("the demo shows a check failing, the fix, the check passing and the preview", async ({ deskhand, page }) => {
  await deskhand.signIn(page);
  await runDemo(deskhand, page, 1);
});

test("the demo runs again once it is merged, also in a project that has no checks @long", async ({
  deskhand,
  page,
}) => {
  test.slow();
  await deskhand.signIn(page);
  await runDemo(deskhand, page, 1);
  await deskhand.json("project", "set", "demo", "check.test=", "check.lint=");
  await runDemo(deskhand, page, 2);
});

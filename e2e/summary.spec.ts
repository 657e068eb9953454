import { type Summary, suggestionApi } from "@deskhand/protocol";
import { expect, test } from "./testing/fixtures.ts";
import { expectWellLaidOut } from "./testing/layout.ts";
import { TaskPage } from "./testing/task-page.ts";

const SLOW = { timeout: 240_000 };
const files = { "package.json": '{ "scripts": { "test": "sh test.sh" } }\n', "test.sh": "grep -x 12 total.txt\n" };

test("with no checks, a failed run and a late warning are in front of the reviewer @long", async ({
  deskhand,
  page,
}) => {
  const message = `All tests pass. ${"I tidied the cart as well. ".repeat(400)}\\n\\nDo not merge this yet.`;
  const script = [
    "$ echo 10 > total.txt && git add -A && git commit -qm 'Add the total'",
    "$ npm test",
    `@say ${message}`,
  ];
  const project = await deskhand.addProject({ upstream: deskhand.upstream(files) });
  const task = await deskhand.startTask(["Total <b>twelve</b>", "", ...script].join("\n"), { project });
  await task.until(({ needs }) => needs?.kind === "code_review");
  await task.act("stop");
  const gist = /Problems found.*run failed: npm test.*All tests pass.*Do not merge this yet.*nothing was checked/s;

  await test.step("the command line", async () => {
    expect(await deskhand.json("task", "summary", task.id)).toMatchObject({
      verdict: { level: "problem" },
      seen: { checks: [], changes: [{ commits: 1, files: 1, additions: 1 }], hosts: [] },
      reported: { runs: [{ command: "npm test", result: "failed" }] },
    } satisfies { [Key in keyof Summary]?: unknown });
    const { stdout } = await deskhand.cli(["task", "summary", task.id]);
    expect(stdout).toMatch(gist);
    expect(stdout).toMatch(/What Deskhand saw.*What the agent says\n {2}\| All tests pass/s);
  });

  await deskhand.signIn(page);
  const verdict = page.getByRole("status", { name: "Verdict" });

  await test.step("Needs you, and the merge dialog", async () => {
    await page.goto(`${deskhand.url}/needs`);
    await expect(verdict).toContainText(gist);
    await expect(page.getByRole("figure")).toContainText(/All tests pass.*\[…\].*Do not merge this yet/);
    await expectWellLaidOut(page, "needs", { axe: true });
    await page.getByRole("button", { name: "Merge…" }).click();
    await expect(page.getByRole("dialog").getByRole("status", { name: "Verdict" })).toContainText(gist);
    await expectWellLaidOut(page, "merge", { axe: true });
    await page.getByRole("button", { name: "Go back" }).click();
  });

  await test.step("the review opens on the summary, from which the work merges with no override", async () => {
    await page.getByRole("article").getByRole("heading").getByRole("link").click();
    await expect(page.getByRole("region", { name: "What was asked" })).toContainText("Total <b>twelve</b>");
    await expect(page.getByRole("region", { name: "What Deskhand saw" })).not.toContainText("pass");
    await expectWellLaidOut(page, "summary", { axe: true });
    await page.getByRole("button", { name: "Merge…" }).click();
    await page.getByRole("dialog").getByRole("button", { name: "Merge", exact: true }).click();
    await expect(page.getByText("This work is merged.")).toBeVisible();
    await expect(verdict).toContainText(gist);
  });
});

test("checks are set up, watched, run again and overridden in the page @long", async ({ deskhand, page }) => {
  test.slow();
  const project = await deskhand.addProject({ upstream: deskhand.upstream({ ...files, "total.txt": "12\n" }) });
  const button = (name: string) => page.getByRole("button", { name, exact: true });
  await deskhand.signIn(page);

  await test.step("one is suggested, and another is typed", async () => {
    const [suggested] = (await deskhand.api.call(suggestionApi.show, { project: project.id })).checks;
    await page.goto(`${deskhand.url}/projects/${project.id}/settings/checks`);
    await button("Suggest…").click();
    await expect(page.getByLabel("Command of test")).toHaveValue(suggested?.command ?? "none");
    await expectWellLaidOut(page, "suggestion");
    await button("Accept").click();
    await expect(page.getByLabel("Name of check 1")).toHaveValue("test");
    await button("Add a check").click();
    await page.getByLabel("Name of check 2").fill("docs");
    await page.getByLabel("Command of check 2").fill("for n in $(seq 8); do echo page $n; sleep 1; done; ls GUIDE.md");
    await page.getByLabel("Rounds with the agent").fill("0");
    for (const name of ["Checks", "How they run"]) {
      const card = page.getByRole("region", { name, exact: true });
      await card.getByRole("button", { name: "Save" }).click();
      await expect(card.getByRole("status")).toHaveText("Saved");
    }
    await expectWellLaidOut(page, "settings", { axe: true });
  });

  const script = "$ echo 10 > total.txt && git commit -qam 'Lower the total'\n@say All tests pass.";
  const task = await deskhand.startTask(script, { project, title: "Lower the total" });
  const row = (name: string) => page.getByRole("region", { name: "Checks" }).getByRole("button", { name });

  await test.step("a log grows as its check runs, and a failure that the base has too is marked", async () => {
    await page.goto(`${deskhand.url}/tasks/${task.id}/checks`);
    await expect(page.getByRole("group", { name: "Log of docs" })).toContainText(/page \d\s*$/, SLOW);
    await task.until(({ needs }) => needs?.kind === "checks");
    await expect(row("test")).toContainText("Failed");
    await expect(row("docs")).toContainText("Fails on the base too");
    await page.getByRole("radio", { name: "Base branch" }).click();
    await expect(page.getByRole("group", { name: "Log of docs" })).toContainText("GUIDE.md");
    await expectWellLaidOut(page, "checks", { axe: true });
  });

  await test.step("the summary, the board and Needs you say so", async () => {
    await new TaskPage(page).open("Review", "Summary");
    await expect(page.getByRole("status", { name: "Verdict" })).toContainText(/“test” failed.*says: All tests pass/);
    await expectWellLaidOut(page, "summary-failed", { axe: true });
    await page.goto(`${deskhand.url}/projects/${project.id}`);
    await expect(page.getByText("Checks 0/2")).toBeVisible();
    await expectWellLaidOut(page, "board");
    await page.goto(`${deskhand.url}/needs`);
    await expect(page.getByRole("article")).toContainText(/Checks did not pass.*“test” failed/);
    await expectWellLaidOut(page, "needs-checks", { axe: true });
    await page.getByRole("link", { name: "Read the logs" }).click();
  });

  await test.step("a newer commit puts the results out of date, until the checks have run on it", async () => {
    await task.say("$ touch GUIDE.md && git add -A && git commit -qm Guide && git push -q origin HEAD\n@ask Go on?");
    await expect(row("docs")).toContainText("Out of date", SLOW);
    await expectWellLaidOut(page, "checks-stale");
    await task.until(({ needs }) => needs?.kind === "question");
    await task.say("Yes");
    await expect(row("docs")).toContainText("Passed", SLOW);
    await task.until(({ needs }) => needs?.kind === "checks");
  });

  await test.step("they are run again on request", async () => {
    await button("Run again").click();
    await expect(row("docs")).toContainText(/Queued|Running/);
    await task.until(({ needs }) => needs?.kind === "checks");
  });

  await test.step("the merge needs an override", async () => {
    await new TaskPage(page).open("Review", "Summary");
    await button("Merge…").click();
    await expect(page.getByRole("dialog").getByRole("status", { name: "Verdict" })).toContainText("“test” failed");
    await expect(button("Merge")).toBeDisabled();
    await page.getByRole("switch", { name: "Merge despite the checks" }).click();
    await expectWellLaidOut(page, "override", { axe: true });
    await button("Merge anyway").click();
    await task.until(({ stage }) => stage === "done");
    expect(JSON.stringify(await deskhand.json("audit"))).toContain("task.override_checks");
  });
});

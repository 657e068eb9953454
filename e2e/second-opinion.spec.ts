import { isReviewing, type Opinion, opinionApi, planApi, taskApi, usageApi } from "@deskhand/protocol";
import { expect, test } from "./testing/fixtures.ts";
import { expectWellLaidOut } from "./testing/layout.ts";
import { TestTask } from "./testing/task.ts";

const PATIENCE = { timeout: 240_000 };
const WORK = [
  "Take a tenth off the total.",
  "@stage planning",
  "$ cd ~/specs/design/tasks/* && for name in requirements design tasks; do echo 'Round to cents' > $name.md; done",
  "@stage implementing",
  "$ sed -i 's/return sum;/return sum * 0.1;/' total.js && git commit -qam 'Give a discount' && echo loose > loose.txt",
].join("\n");
const TOTAL = "export function total(prices) {\n  const sum = prices.reduce((a, b) => a + b);\n  return sum;\n}\n";

const comment = (line: number, text: string) =>
  `@tool add_review_comment ${JSON.stringify({ path: "total.js", line, text })}`;
const REVIEW = [
  comment(40, "Nowhere"),
  comment(3, "This takes nine tenths off: total([100]) gives 10. <b>Multiply by 0.9.</b>"),
  comment(2, "An empty list throws."),
  comment(1, "The name is short."),
].join("\n");
const HOLD = "$ until [ -e /tmp/go ]; do sleep 0.2; done";

test("another agent reviews the commit, and a person sends or drops its comments @long", async ({
  startServer,
  page,
}) => {
  test.setTimeout(20 * 60_000);
  const deskhand = await startServer({ DESKHAND_MAX_AWAKE: "1" });
  const upstream = deskhand.upstream({ "total.js": TOTAL });
  const project = await deskhand.addProject({ upstream });
  const task = await deskhand.startTask(WORK, { project, skipPlan: false });
  const list = () => deskhand.api.call(opinionApi.list, { task: task.id });
  async function newest(test: (opinion: Opinion) => boolean): Promise<Opinion> {
    await expect.poll(async () => (await list()).slice(0, 1).some(test), PATIENCE).toBe(true);
    return (await list())[0] as Opinion;
  }
  async function reviewerOf({ id }: Opinion): Promise<TestTask> {
    return new TestTask(deskhand, await deskhand.api.call(taskApi.show, { task: id }), upstream);
  }
  const usage = () => deskhand.api.call(usageApi.task, { task: task.id });

  await task.until(({ stage, settled }) => stage === "plan_review" && settled);
  expect((await deskhand.cli(["task", "opinion", "ask", task.id])).stderr).toContain("has pushed a commit");
  await deskhand.api.call(planApi.approve, { task: task.id, body: {} });
  await task.until(({ stage, settled }) => stage === "code_review" && settled);
  await task.say("@say Remember the word marzipan.");
  await task.until(
    ({ stage, settled, summary }) => stage === "code_review" && settled && /marzipan/.test(`${summary}`),
  );
  await deskhand.cli(["project", "set", project.id, "permissions=ask"]);
  const dialog = page.getByRole("dialog", { name: "Second opinion", exact: true });

  await test.step("it is asked for in the page, and takes the one place", async () => {
    await deskhand.signIn(page);
    await page.goto(`${deskhand.url}/tasks/${task.id}/changes`);
    await page.getByRole("button", { name: "Second opinion" }).click();
    await dialog.getByRole("button", { name: "Ask for a second opinion…" }).click();
    const script = [REVIEW, HOLD, "@say I ran `total`, and it is wrong."];
    await page.getByLabel("What should it look at?").fill(script.join("\n"));
    await expectWellLaidOut(page, "ask");
    await page.getByRole("button", { name: "Ask", exact: true }).click();
    await expect(dialog.getByText("Reviewing, with 3 comments so far.")).toBeVisible(PATIENCE);
    expect((await task.show()).sandbox.state).toBe("sleeping");
  });

  const opinion = await newest(isReviewing);
  const reviewer = await reviewerOf(opinion);
  const { runtimeId } = (await reviewer.show()).sandbox;

  await test.step("it has the commit and the plan, and can change neither", async () => {
    await reviewer.runningCommand("/tmp/go");
    const seen = await reviewer.sh("git rev-parse HEAD; git status --short; cat ~/specs/design/tasks/*/design.md");
    expect(seen).toBe(`${opinion.reviewed[0]?.commit}\nRound to cents\n`);
    const push = (to: string) => reviewer.sh(`git commit -q --allow-empty -m Mine; git push origin HEAD:${to}`);
    await expect(push(task.branch)).rejects.toThrow("may not push");
    await expect(reviewer.sh("cd ~/specs; git commit -q --allow-empty -m Mine; git push origin HEAD")).rejects.toThrow(
      "no plan folder",
    );
    const thread = JSON.stringify(await reviewer.thread());
    expect(thread).toContain("Line 40 is not in the diff of total.js, whose new side has the lines 1-4");
    expect(thread).not.toContain("Remember the word");
    expect(await deskhand.api.call(taskApi.needs, {})).toMatchObject([{ id: task.id }]);
  });

  await test.step("it can be watched, and outlasts the server", async () => {
    await dialog.getByRole("button", { name: "Watch" }).click();
    const watching = page.getByRole("dialog", { name: "The reviewer at work" });
    await expect(watching.getByRole("img", { name: "Live desktop" })).toBeVisible(PATIENCE);
    await expect(watching.getByText("/tmp/go").last()).toBeVisible();
    await expectWellLaidOut(page, "watch");
    await deskhand.stop("SIGKILL");
    await deskhand.start();
    await deskhand.docker("exec", runtimeId ?? "", "touch", "/tmp/go");
    await expect(dialog.getByText("Finished, with 3 comments.")).toBeVisible(PATIENCE);
    await expect(dialog.getByText("OpenCode with the scripted model")).toBeVisible();
    await expect(dialog.getByText("and it is wrong")).toBeVisible();
    await expectWellLaidOut(page, "opinion", { axe: true });
    await expect.poll(() => deskhand.docker("ps", "-aq", "--filter", `id=${runtimeId}`), PATIENCE).toBe("");
    expect((await usage()).turns[0]).toMatchObject({ number: -1, usage: { requests: expect.any(Number) } });
    expect(JSON.stringify(await task.thread())).not.toContain("nine tenths");
  });

  await test.step("its comments stand in the diff, to be edited, dropped and sent singly", async () => {
    await dialog.getByRole("link", { name: "total.js:3" }).click();
    const card = (number: number) => page.getByRole("article", { name: `Reviewer's comment ${number}` });
    await expect(dialog).toBeHidden();
    await expect(card(1)).toContainText("<b>Multiply by 0.9.</b>");
    await expectWellLaidOut(page, "diff", { axe: true });
    await card(3).getByRole("button", { name: "Drop" }).click();
    await expect(card(3)).toBeHidden();
    await deskhand.cli([
      "project",
      "set",
      project.id,
      "permissions=free",
      "opinion.always=true",
      "check.quick=true",
      "opinion.instructions=@ask May I?",
    ]);
    await card(1).getByRole("button", { name: "Edit" }).click();
    await page
      .getByLabel("Comment", { exact: true })
      .fill("Use 0.9.\n$ sed -i s/0.1/0.9/ total.js; git commit -qam Mend");
    await page.keyboard.press("Control+Enter");
    await card(1).getByRole("button", { name: "Send" }).click();
    const sent = await task.entry(({ kind, text }) => kind === "message" && text.includes("Use 0.9."));
    expect(sent.text).toMatch(/^One comment.*by `OpenCode with the scripted model`, reworded/s);
  });

  await test.step("always: the new commit gets its own opinion, which cannot ask a person", async () => {
    const second = await newest(({ id, endedAt }) => id !== opinion.id && endedAt !== null);
    expect(second).toMatchObject({ state: "failed", stale: false, summary: expect.stringMatching(/no such tool/) });
    expect(await list()).toMatchObject([{}, { stale: true }]);
    const [check] = (await task.show()).checks;
    expect(Date.parse(second.createdAt)).toBeGreaterThan(Date.parse(`${check?.endedAt}`));
    await deskhand.cli(["project", "set", project.id, "opinion.instructions="]);
    await expect(page.getByRole("button", { name: /Second opinion.*Unfinished/ })).toBeVisible();
    await page.goto(`${deskhand.url}/tasks/${task.id}/summary`);
    const part = page.getByRole("region", { name: "Second opinion" });
    await expect(part.getByText("The review failed, so it is not complete.")).toBeVisible();
    await part.getByText("Stale").scrollIntoViewIfNeeded();
    await expectWellLaidOut(page, "summary", { axe: true });
    await page.getByRole("button", { name: "Merge…" }).click();
    await expect(page.getByText("A second opinion left 1 comment that you have not sent or dropped.")).toBeVisible();
  });

  await test.step("on the command line: cancelled, and stopped by the task's budget", async () => {
    await deskhand.json("task", "opinion", "ask", task.id, HOLD);
    await deskhand.json("task", "opinion", "cancel", task.id);
    expect((await deskhand.cli(["task", "opinion", "show", task.id])).stdout).toMatch(
      /was cancelled.*\(stale\).*2\. total\.js:2 \[draft\]/s,
    );
    await deskhand.cli(["project", "set", project.id, `budget.tokens=${(await usage()).usage.total + 1}`]);
    const ended = await deskhand.cli(["task", "opinion", "ask", task.id, "$ true\n$ true", "--wait"]);
    expect(ended).toMatchObject({ code: 1, stdout: expect.stringMatching(/review failed.*budget/) });
    expect((await deskhand.cli(["task", "opinion", "ask", task.id])).stderr).toContain("Raise it, and ask again.");
    await page.goto(`${deskhand.url}/projects/${project.id}/settings/workflow`);
    await expect(page.getByRole("switch", { name: "Always ask" })).toBeChecked();
    await page.getByLabel("Time limit, in minutes").scrollIntoViewIfNeeded();
    await expectWellLaidOut(page, "settings", { axe: true });
  });
});

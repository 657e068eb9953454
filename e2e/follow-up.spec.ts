import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileApi, scopes, taskApi } from "@deskhand/protocol";
import { expect, test } from "./testing/fixtures.ts";
import { TestTask } from "./testing/task.ts";
import { TaskPage } from "./testing/task-page.ts";

const machine = mkdtempSync(join(tmpdir(), "deskhand-machine-"));
test.afterAll(() => rmSync(machine, { recursive: true }));

test("a backport is checked out, merged and followed up @long", async ({ deskhand, page }) => {
  const project = await deskhand.addProject();
  const { upstream } = project;
  upstream.git("branch", "release", "main");
  const work = "echo one > one.txt && git add -A && git commit -qm One && echo draft > draft.txt";
  const first = await deskhand.startTask(`$ ${work} && echo kept > ~/scratch/note && echo r > ~/outputs/r.txt`, {
    project,
    base: "release",
  });
  await first.settled();
  const sessionOf = async (task: TestTask) =>
    JSON.parse(await task.sh("find ~/.local -name conversation.json -exec cat {} +")).sessionId;
  const session = await sessionOf(first);

  await test.step("a checkout has what was done by hand a moment ago, and overwrites nothing", async () => {
    await first.sh("echo two > two.txt && git add two.txt && git commit -qm Two && git reset -q --soft HEAD~");
    const folder = join(machine, "app");
    expect((await deskhand.cli(["task", "checkout", first.id, folder])).stdout).toContain(`is on ${first.branch}`);
    const read = (name: string) => readFileSync(join(folder, name), "utf8");
    expect(["one.txt", "two.txt", "draft.txt"].map(read)).toEqual(["one\n", "two\n", "draft\n"]);
    writeFileSync(join(folder, "draft.txt"), "mine\n");
    const again = await deskhand.cli(["task", "checkout", first.id, folder]);
    expect(again).toMatchObject({ code: 1, stderr: expect.stringContaining("is not empty") });
    expect(read("draft.txt")).toBe("mine\n");
  });

  await test.step("only a done task is followed up", async () => {
    expect((await deskhand.cli(["task", "follow-up", first.id, "More"])).stderr).toContain("#1 is not done");
    await deskhand.json("task", "merge", first.id, "--squash");
  });

  const view = new TaskPage(page);
  await deskhand.signIn(page);
  await page.goto(`${deskhand.url}/tasks/${first.id}`);
  await page.getByRole("button", { name: "Follow up…" }).click();
  await page
    .getByLabel("What should the agent do next?")
    .fill("$ cp one.txt again.txt && git add -A && git commit -qm Again");
  await page.screenshot({ path: test.info().outputPath("follow-up.png") });
  await page.getByRole("dialog").getByRole("button", { name: "Start" }).click();
  await page.waitForURL(({ pathname }) => !pathname.includes(first.id));
  const made = await deskhand.api.call(taskApi.show, { task: page.url().split("/").at(-1) ?? "" });
  const second = new TestTask(deskhand, made, upstream);

  await test.step("the follow-up has the merged result and the conversation, and nothing unmerged", async () => {
    expect(await second.settled()).toMatchObject({ stage: "code_review", base: "release" });
    expect(await second.sh("git rev-parse HEAD~")).toBe(`${upstream.git("rev-parse", "release")}\n`);
    expect(await second.sh("ls *.txt; cat ~/scratch/note; ls ~/outputs")).toBe("again.txt\none.txt\nkept\n");
    expect(await sessionOf(second)).toBe(session);
    await expect(view.message("echo one > one.txt")).toBeVisible();
    await first.entry(({ text }) => text === "Followed up in #2.");
  });

  await test.step("an inherited card follows its file's name, and says when it is gone", async () => {
    const body = { from: "outputs/r.txt", to: "outputs/report.txt" };
    await deskhand.api.call(fileApi.move, { scope: scopes.task(first.id), body });
    await expect(view.thread.getByRole("button", { name: "Preview report.txt" })).toBeVisible();
    await deskhand.api.call(taskApi.remove, { task: first.id });
    await expect(view.entry("This output has been deleted.")).toBeVisible();
    await page.screenshot({ path: test.info().outputPath("gone.png") });
  });

  await test.step("a second input of the same name leaves the agent's edit beside it", async () => {
    const send = async (text: string) => {
      writeFileSync(join(machine, "a.py"), text);
      await deskhand.json("files", "put", project.name, join(machine, "a.py"), "a.py");
      await deskhand.json("files", "send", second.id, "a.py");
    };
    await send("first\n");
    await send("first\n");
    await second.sh("echo edited >> ~/inputs/a.py");
    await send("second\n");
    writeFileSync(join(machine, "a.py"), "third\n");
    await deskhand.json("task", "say", second.id, "$ true", "--attach", join(machine, "a.py"));
    await second.entry(({ text }) => text.includes('kept as "/home/agent/inputs/a (earlier 2).py"'));
    await second.settled();
    expect(await second.sh("cd ~/inputs; LC_ALL=C; grep . *")).toBe(
      "a (earlier 2).py:second\na (earlier).py:first\na (earlier).py:edited\na.py:third\n",
    );
  });
});

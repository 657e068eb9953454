import type { Task, Turn } from "@deskhand/protocol";
import { expect, test } from "./testing/fixtures.ts";
import { expectWellLaidOut } from "./testing/layout.ts";
import { TestTask } from "./testing/task.ts";
import { TaskPage } from "./testing/task-page.ts";

const LOOK = "git status --short; cat list.txt; git log --format=%s";

test("a line leads to its turn, changes narrow to a turn, and any turn can be forked, even after a merge @long", async ({
  deskhand,
  page,
}) => {
  test.setTimeout(900_000);
  const task = await deskhand.startTask('@write list.txt "apple\\npear\\n"\n$ cat list.txt', { title: "Fruit" });
  const view = new TaskPage(page);
  const forkOf = (made: Task) => new TestTask(deskhand, made, task.upstream);
  const linesOf = async (turn: number) =>
    (await deskhand.json("task", "diff", task.id, "--turn", `${turn}`)).diff.match(/^[+-](?![+-]).*/gm);
  let beforeSecond = "";

  await test.step("a person edits between turns, a redirect cuts one off, and the container dies in another", async () => {
    await task.settled();
    beforeSecond = await task.sh(`git add list.txt; echo by hand >> list.txt; ${LOOK}`);
    await task.say("$ echo quince | tee -a list.txt\n$ sleep 600");
    await task.runningCommand("sleep 600");
    await task.say(
      '@edit list.txt "pear" "pear\\nplum"\n$ test -e ~/scratch/once || { touch ~/scratch/once; sleep 601; }\n$ git commit -qam Fruit',
    );
    await task.runningCommand("sleep 601");
    await expect.poll(() => task.sh("ls ~/scratch")).toContain("once");
    await deskhand.docker("kill", (await task.show()).sandbox.runtimeId ?? "");
    await task.until(({ settled, sandbox }) => settled && sandbox.attempt > 1);

    const turns: Turn[] = await deskhand.json("task", "turns", task.id);
    expect(turns).toMatchObject([
      { turn: 1, outcome: "completed", checkpoint: true },
      { turn: 2, outcome: "interrupted", checkpoint: true },
      { turn: 3, outcome: "completed", checkpoint: true },
    ]);
    const times = turns.flatMap(({ startedAt, endedAt }) => [startedAt, endedAt]);
    expect(times).toEqual(times.toSorted());
    expect([await linesOf(1), await linesOf(2), await linesOf(3)]).toEqual([
      ["+apple", "+pear"],
      ["+quince"],
      ["+plum"],
    ]);
    expect((await deskhand.cli(["task", "diff", task.id, "--turn", "4"])).stderr).toContain("has no turn 4");
  });

  await test.step("with the sandbox gone, each line leads to its turn, and an edit to its moment", async () => {
    await task.act("stop");
    await task.until(({ sandbox }) => sandbox.state === "stopped");
    await deskhand.signIn(page);
    await page.goto(`${deskhand.url}/tasks/${task.id}/changes`);
    const origins = page.getByRole("link", { name: /wrote line/ });
    await expect(origins).toHaveCount(3);
    expect(await origins.evaluateAll((links) => links.map(({ ariaLabel }) => ariaLabel))).toEqual([
      "Turn 1 wrote line 1. Go to the edit",
      "Turn 3 wrote line 3. Go to the edit",
      "Turn 2 wrote line 5. Go to its start",
    ]);
    await expectWellLaidOut(page, "lines", { axe: true });
    await page.getByRole("button", { name: "Comment on line 2 of list.txt" }).focus();
    await page.keyboard.press("Tab");
    await expect(page.getByRole("link", { name: "Turn 1 wrote line 2" })).toBeFocused();
    await page.keyboard.press("Enter");
    const written = await task.entry((entry) => entry.kind === "tool" && entry.tool.kind === "edit");
    await expect(page).toHaveURL(new RegExp(`at=${Date.parse(written.createdAt)}&entry=${written.seq}$`));
  });

  await test.step("a message's menu narrows the changes to its turn", async () => {
    await view.message("sleep 600").getByRole("button", { name: "Actions for this turn" }).click();
    await page.getByRole("menuitem", { name: "Changes of this turn" }).click();
    await expect(page.getByRole("link", { name: /wrote line/ })).toHaveText(["Turn 2"]);
    await expect(page.getByLabel("Diff of turn 2")).not.toContainText("plum");
    await expectWellLaidOut(page, "turn", { axe: true });
    await page.getByLabel("Turn shown").selectOption("3");
    await expect(page.getByLabel("Diff of turn 3")).toContainText("plum");
    await page.getByRole("button", { name: "Show all changes" }).click();
    await expect(page.getByLabel("Diff of #1")).toBeVisible();
  });

  await test.step("a fork of the merged task has the files, the thread and the conversation of that time", async () => {
    await deskhand.json("task", "merge", task.id);
    await view.message("sleep 600").getByRole("button", { name: "Actions for this turn" }).click();
    await page.getByRole("menuitem", { name: "Fork from here" }).click();
    await expect(page.getByLabel("Start from")).toHaveValue("2");
    await page.getByLabel("What should the fork be asked instead?").fill("@recall apple\n@recall quince");
    await expectWellLaidOut(page, "fork", { axe: true });
    await page.getByRole("button", { name: "Fork", exact: true }).click();
    await expect(page).toHaveURL(/\/wall\?/);
    const fork = forkOf((await deskhand.json("task", "list"))[0]);
    expect((await fork.settled()).comparison?.id).toBe((await task.show()).comparison?.id);
    expect(await fork.sh(LOOK)).toBe(beforeSecond);
    const thread = await fork.thread();
    expect(thread.filter(({ text }) => /sleep 60|plum/.test(text))).toEqual([]);
    expect(
      thread
        .filter(({ kind }) => kind === "reply")
        .map(({ text }) => text)
        .join("\n"),
    ).toMatch(/A tool has told me `apple`.*No tool has told me `quince`/s);
    await page.getByLabel("Turn shown").selectOption("3");
    await expect(page.getByLabel("Diff of turn 3")).toContainText("plum");
    await expect(page.getByLabel("Diff of #2")).toContainText("by hand");
    await fork.act("stop");
  });

  await test.step("a fork with no text is asked the same again, from the very start", async () => {
    const fork = forkOf(await deskhand.json("task", "fork", task.id, "--before", "1"));
    expect(await fork.settled()).toMatchObject({ stage: "code_review", outcome: "completed" });
    expect(await fork.sh(LOOK)).toBe("?? list.txt\napple\npear\nFirst commit\n");
    expect((await deskhand.json("task", "diff", fork.id)).diff).toContain("+apple");
  });
});

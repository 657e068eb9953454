import { expectAccessible } from "./testing/accessibility.ts";
import { expect, test } from "./testing/fixtures.ts";

const commit = (name: string) => `echo ${name} > ${name} && git add ${name} && git commit -qm 'Add ${name}'`;

test("a stack comes down through sandboxes that are awake, asleep and stopped", { tag: "@long" }, async ({
  deskhand,
  page,
}) => {
  await deskhand.signIn(page);
  const project = await deskhand.addProject();
  const { upstream } = project;
  const low = await deskhand.startTask(`$ ${commit("low")} && ${commit("lower")}`, { project, title: "Low" });
  await low.settled();
  await low.act("stop");
  const high = await deskhand.startTask(`$ ${commit("high")} && echo draft > draft && echo edit >> high`, {
    project,
    title: "High",
    base: low.branch,
  });
  await high.settled();
  const task = async (...args: string[]) => {
    const { code, stdout, stderr } = await deskhand.cli(["task", ...args]);
    return code === 0 ? stdout : `Refused: ${stderr}`;
  };
  const checkout = () => high.sh("cd ~/repos/*/ && git rev-parse HEAD && git status --short");
  const expectFollowed = async () => {
    await high.settled();
    expect(await checkout()).toBe(`${upstream.git("rev-parse", high.branch)}\n M high\n?? draft\n`);
  };

  await test.step("the task above cannot merge first", async () => {
    expect(await task("merge", high.id)).toMatch(/^Refused.*stacked on #1/);
    await page.goto(`${deskhand.url}/tasks/${high.id}/changes`);
    await expect(page.getByText("This task is stacked on #1, which must be merged first")).toBeVisible();
  });

  await test.step("a squash below rebases it, in its awake sandbox too", async () => {
    const merged = await task("merge", low.id, "--squash", "--delete-branch", "--message", "Lay the ground");
    expect(merged).toMatch(`Merged into main.\nDeleted ${low.branch}`);
    await expectFollowed();
    expect(upstream.git("log", "--format=%s", high.branch)).toBe("Add high\nLay the ground\nFirst commit");
    expect(await task("merge", high.id)).toMatch(/^Refused.*task diff/);
    expect(await task("commits", high.id)).toMatch(/^1 commit for main .*\n\w{12} .* Add high\n$/);
  });

  for (const [how, state] of [
    ["sleep", "sleeping"],
    ["stop", "stopped"],
  ] as const) {
    await test.step(`one click updates it while its sandbox is ${state}, which then follows`, async () => {
      await high.act(how);
      await high.until(({ sandbox, settled }) => sandbox.state === state && settled);
      upstream.commit("main", { [how]: "theirs\n" });
      await page.getByRole("button", { name: /^Update from base/ }).click();
      await expect.poll(() => high.pushed(how)).toBe("theirs\n");
      expect((await task("diff", high.id)).match(/^[-+]\w+/gm)).toEqual(["+draft", "+high", "+edit"]);
      await high.say("$ true");
      await expectFollowed();
    });
  }

  await test.step("a turn that leaves a conflict unresolved says so", async () => {
    upstream.commit("main", { high: "theirs\n" });
    expect(await task("update", high.id)).toContain("The agent has been asked to resolve it");
    await high.settled();
    await high.say("$ git commit -qam Edit; git fetch -q; git merge origin/main");
    expect((await high.settled()).needs).toEqual({
      kind: "conflict",
      text: expect.stringContaining("unresolved in high"),
    });
    await page.goto(`${deskhand.url}/needs`);
    await expect(page.getByText("The work still conflicts: a conflict is unresolved in high.")).toBeVisible();
    await page.screenshot({ path: test.info().outputPath("needs.png") });
    await high.say("$ echo both > high && git commit -qam 'Take in main'");
    expect((await high.settled()).needs?.kind).toBe("code_review");
  });

  await test.step("the page shows each commit, and merges with an edited message", async () => {
    await page.goto(`${deskhand.url}/tasks/${high.id}/changes`);
    await page
      .getByRole("group", { name: "Commits" })
      .getByRole("button", { name: /Add high/ })
      .click();
    const diff = page.getByLabel(/^Diff of commit/);
    await expect(diff).toContainText("high");
    await expect(diff).not.toContainText("both");
    await expectAccessible(page);
    const shoot = async (name: string) => {
      for (const [width, height] of [
        [390, 844],
        [1280, 800],
      ] as const) {
        await page.setViewportSize({ width, height });
        await page.screenshot({ path: test.info().outputPath(`${name}-${width}.png`) });
      }
    };
    await shoot("commit");
    await page.getByRole("button", { name: "Show all changes" }).click();
    await expect(page.getByLabel("Diff of #2")).toContainText("both");
    await shoot("changes");

    await page.getByRole("button", { name: "Merge…" }).click();
    const dialog = page.getByRole("dialog");
    await dialog.getByRole("radio", { name: "Squash" }).click();
    await expect(dialog.getByLabel("Commit message")).toHaveValue("High\n\n* Add high\n* Edit");
    await dialog.getByLabel("Commit message").fill("Build <b>higher</b>");
    await page.keyboard.press("Escape");
    await page.getByRole("button", { name: "Merge…" }).click();
    await expect(dialog.getByLabel("Commit message")).toHaveValue("Build <b>higher</b>");
    await dialog.getByRole("switch", { name: "Delete the branch afterwards" }).click();
    await expectAccessible(page);
    await shoot("merge");
    await dialog.getByRole("button", { name: "Squash and merge" }).click();
    await expect(page.getByText(`Merged into main. Deleted ${high.branch}`)).toBeVisible();
    await high.until(({ sandbox, settled }) => sandbox.state === "stopped" && settled);
    expect(upstream.git("log", "-1", "--format=%s", "main")).toBe("Build <b>higher</b>");
    expect(upstream.git("branch", "--list", "feature/*")).toBe("");
  });
});

import { expect, test } from "./testing/fixtures.ts";

const VIDEO = "~/repos/shop/video.mp4";

test("a file too large for a checkpoint outlasts a cancel and a merge, until its loss is confirmed", {
  tag: "@long",
}, async ({ deskhand, page }) => {
  const task = await deskhand.startTask("$ echo a > a && git add a && git commit -qm A && truncate -s 260M video.mp4");
  await task.settled();

  await test.step("a cancel keeps the volume, and a resume has the file", async () => {
    expect((await deskhand.cli(["task", "cancel", task.id])).stdout).toContain(`no checkpoint holds ${VIDEO}`);
    await task.act("resume");
    await task.running();
    expect(await task.sh("du -m --apparent-size video.mp4")).toMatch(/^260\s/);
  });

  await test.step("so does a merge, and the done task can be woken for it", async () => {
    await task.settled();
    await deskhand.json("task", "merge", task.id);
    await task.until(({ sandbox }) => sandbox.state === "stopped");
    await deskhand.signIn(page);
    await page.goto(`${deskhand.url}/tasks/${task.id}`);
    await page.getByRole("button", { name: "Wake" }).click();
    await task.running();
    expect(await task.sh("ls video.mp4")).toBe("video.mp4\n");
    await deskhand.json("task", "stop", task.id);
  });

  await test.step("whatever would destroy it names it first", async () => {
    for (const command of [
      ["task", "discard", task.id],
      ["task", "delete", task.id],
      ["project", "delete", (await task.settled()).projectId],
    ]) {
      expect(await deskhand.cli(command)).toMatchObject({ code: 1, stderr: expect.stringContaining(VIDEO) });
    }
    await page.getByRole("button", { name: "Discard…" }).click();
    await expect(page.getByRole("dialog")).toContainText(VIDEO);
    await page.getByRole("button", { name: "Discard for good" }).click();
    await task.until(({ sandbox, settled }) => settled && sandbox.unsaved === null);
    await expect(page.getByText("The volume is kept.")).toBeHidden();
  });
});

test("three files outlast 105,000 in an unignored .venv, even without the volume", { tag: "@long" }, async ({
  deskhand,
}) => {
  const task = await deskhand.startTask("$ true");
  await task.settled();
  await task.sh(`mkdir src; echo 1 > src/app.py; echo 2 > notes.md; echo 3 > ~/scratch/idea
    for n in $(seq 105); do mkdir -p .venv/lib/p$n; (cd .venv/lib/p$n; seq 1000 | xargs touch); done`);
  expect((await deskhand.json("task", "stop", task.id)).sandbox.unsaved.items).toMatchObject([
    { path: "~/repos/shop/.venv" },
  ]);
  await deskhand.json("task", "discard", task.id, "--yes");
  await task.act("resume");
  await task.running();
  expect(await task.sh("cat src/app.py notes.md ~/scratch/idea")).toBe("1\n2\n3\n");
});

test("after rm -rf ~/repos the task says so, and one click brings the work back", { tag: "@long" }, async ({
  deskhand,
  page,
}) => {
  const task = await deskhand.startTask("$ echo draft > notes.txt && git tag -am Mine mine");
  await task.settled();
  await task.say("$ rm -rf ~/repos");
  expect(await task.settled()).toMatchObject({
    stage: "implementing",
    needs: { kind: "failure", text: expect.stringContaining("~/repos/shop was deleted") },
  });
  await deskhand.signIn(page);
  await page.goto(`${deskhand.url}/tasks/${task.id}`);
  await page.getByRole("button", { name: "Restore checkpoint" }).click();
  await task.until(({ sandbox }) => sandbox.state === "running" && sandbox.attempt === 2);
  await task.say("$ git add notes.txt && git commit -qm Notes");
  expect(await task.settled()).toMatchObject({ stage: "code_review", sandbox: { damage: null } });
  expect(await task.sh("git show HEAD:notes.txt; git tag")).toBe("draft\nmine\n");
});

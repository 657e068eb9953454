import { BUILT_IN_PROJECT, shareApi } from "@deskhand/protocol";
import { expectAccessible } from "./testing/accessibility.ts";
import { expect, test } from "./testing/fixtures.ts";

test("a quick task shows its real state to its owner and through a view-only link", async ({
  deskhand,
  page,
  browser,
}, info) => {
  const project = { id: BUILT_IN_PROJECT.id, upstream: deskhand.upstream() };
  const task = await deskhand.startTask("@fail 503", { project, provider: "scripted", title: "Sum the invoices" });
  const { url } = await deskhand.api.call(shareApi.create, { task: task.id, body: {} });
  const guest = await (await browser.newContext({ reducedMotion: "reduce" })).newPage();
  await page.setViewportSize({ width: 1280, height: 800 });
  await guest.setViewportSize({ width: 390, height: 844 });
  await deskhand.signIn(page);
  await Promise.all([page.goto(`${deskhand.url}/tasks/${task.id}`), guest.goto(url)]);
  async function bothShow(status: string): Promise<void> {
    for (const [who, each] of Object.entries({ owner: page, guest })) {
      await expect(each.locator("header").getByText(status, { exact: true }).first()).toBeVisible();
      await each.screenshot({ path: info.outputPath(`${status}-${who}.png`) });
    }
  }

  await test.step("while the provider fails, the wait is shown", async () => {
    await task.until(({ retry }) => retry !== null);
    for (const each of [page, guest]) await expect(each.getByRole("log")).toContainText(/503.*Next try in \d+ s/s);
    await bothShow("Working");
    await expectAccessible(page);
  });

  await test.step("a refusal, a cut reply and a good one each have their own label", async () => {
    for (const [message, status] of [
      ["@fail 402", "Failed"],
      ["@length", "Cut short"],
      ["@say The total is 42.", "Finished"],
    ]) {
      await task.say(message);
      await bothShow(status);
    }
    expect((await deskhand.cli(["task", "show", task.id])).stdout).toMatch(/Outcome +completed.*The total is 42\./s);
  });

  await test.step("stopped in mid-turn, it is not finished", async () => {
    await task.say("$ sleep 600");
    await task.runningCommand("sleep 600");
    await deskhand.json("task", "stop", task.id);
    await bothShow("Interrupted");
    expect(await deskhand.cli(["task", "wait", task.id, "--strict"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("last turn was interrupted"),
    });
  });
  await guest.context().close();
});

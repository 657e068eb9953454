import { fileApi, projectApi, scopes, taskApi, usageApi } from "@deskhand/protocol";
import type { Page } from "@playwright/test";
import { expectAccessible } from "./testing/accessibility.ts";
import { expect, test } from "./testing/fixtures.ts";
import { TaskPage } from "./testing/task-page.ts";

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const question = (page: Page) => page.getByRole("dialog", { name: "Discard what you entered?" });

test("an edited setting is kept through a visit to another section, and a reload asks first", async ({
  deskhand,
  page,
}) => {
  const { id } = await deskhand.addProject();
  await deskhand.signIn(page);
  await page.goto(`${deskhand.url}/projects/${id}/settings`);
  const sections = page.getByRole("navigation", { name: "Project settings" });
  const card = page.getByRole("region", { name: "Guidelines" });
  await card.getByRole("textbox").fill("Be brief.");

  await sections.getByRole("link", { name: "Workflow" }).click();
  await expect(card).toBeHidden();
  const asked = page.waitForEvent("dialog");
  await page.evaluate(() => void setTimeout(() => location.reload()));
  await (await asked).dismiss();
  await sections.getByRole("link", { name: "General Not saved" }).click();
  await expect(card.getByRole("textbox")).toHaveValue("Be brief.");

  await card.getByRole("button", { name: "Save" }).click();
  await expect(sections.getByRole("img", { name: "Not saved" })).toHaveCount(0);
  expect((await deskhand.api.call(projectApi.show, { project: id })).settings.guidelines).toBe("Be brief.");
});

test("a dialog asks before it is closed over what was entered, and only then @long", async ({ deskhand, page }) => {
  const { id } = await deskhand.addProject();
  await deskhand.signIn(page);
  const dialogs = page.locator("[role=dialog]");

  await test.step("Escape in the YAML import", async () => {
    await page.goto(`${deskhand.url}/projects/${id}/settings/yaml`);
    await button(page, "Import…").click();
    const yaml = page.getByRole("textbox", { name: "Project YAML" });
    await yaml.fill("kind: Project");
    await page.keyboard.press("Escape");
    await expect(question(page)).toBeVisible();
    await expectAccessible(page);
    await page.keyboard.press("Escape");
    await expect(yaml).toHaveText("kind: Project");
    await expect(yaml).toBeFocused();
    await button(page, "Close").click();
    await button(page, "Discard").click();
    await expect(dialogs).toHaveCount(0);
  });

  await test.step("a click outside any other form, unless it is as it was", async () => {
    await page.getByRole("link", { name: "Secrets" }).click();
    await button(page, "Add a secret").click();
    await page.getByLabel("Variable").fill("TOKEN");
    await page.mouse.click(5, 5);
    await question(page).getByRole("button", { name: "Go back" }).click();
    await expect(page.getByLabel("Variable")).toHaveValue("TOKEN");
    await page.getByLabel("Variable").clear();
    await page.keyboard.press("Escape");
    await expect(dialogs).toHaveCount(0);
  });

  await test.step("the browser's Back", async () => {
    await button(page, "Add a secret").click();
    await page.getByLabel("Variable").fill("TOKEN");
    await page.evaluate(() => history.back());
    await question(page).getByRole("button", { name: "Go back" }).click();
    await expect(page).toHaveURL(/secrets$/);
    await expect(page.getByLabel("Variable")).toHaveValue("TOKEN");
    await page.getByLabel("Variable").clear();
    await page.goBack();
    await expect(page).toHaveURL(/yaml$/);
    await expect(dialogs).toHaveCount(0);
  });

  await test.step("a select, a switch or a checkbox, until it is put back", async () => {
    async function expectAskedBetween(change: () => Promise<unknown>, putBack = change): Promise<void> {
      await change();
      await page.keyboard.press("Escape");
      await question(page).getByRole("button", { name: "Go back" }).click();
      await putBack();
      await page.keyboard.press("Escape");
      await expect(dialogs).toHaveCount(0);
    }
    await page.goto(`${deskhand.url}/settings`);
    await button(page, "New token").click();
    const expires = page.getByLabel("Expires");
    await expectAskedBetween(
      () => expires.press("End"),
      () => expires.press("Home"),
    );
    await page.getByRole("link", { name: "Manage people" }).click();
    await button(page, "Invite a person").click();
    await expectAskedBetween(() => page.getByRole("switch", { name: "Administrator" }).click());
    await page.goto(`${deskhand.url}/account`);
    await button(page, "New webhook").click();
    await expectAskedBetween(() => page.getByRole("checkbox").first().click());
  });

  await test.step("a new task's prompt is kept, so nothing is asked", async () => {
    await page.goto(`${deskhand.url}/projects/${id}`);
    await button(page, "New task").click();
    await page.getByLabel("What should the agent do?").fill("Half a thought");
    await page.getByRole("switch", { name: "Plan first" }).click();
    await page.keyboard.press("Escape");
    await expect(dialogs).toHaveCount(0);
    await button(page, "New task").click();
    await expect(page.getByLabel("What should the agent do?")).toHaveValue("Half a thought");
  });
});

test("Compare… takes over a new task's attachments, base and dependencies @long", async ({ deskhand, page }) => {
  const project = await deskhand.addProject();
  project.upstream.git("branch", "release", "main");
  const awaited = await deskhand.startTask("Lay the ground", { project, start: false });
  await deskhand.signIn(page);
  await page.goto(`${deskhand.url}/projects/${project.id}`);
  await button(page, "New task").click();
  await page.getByLabel("What should the agent do?").fill("Chart the sales");
  const chooser = page.waitForEvent("filechooser");
  await button(page, "Attach").click();
  await page.getByRole("menuitem").first().click();
  await (await chooser).setFiles({ name: "sales.csv", mimeType: "text/csv", buffer: Buffer.from("1,2\n") });
  await page.getByLabel("Base branch").fill("release");
  await page.getByLabel("Wait for other tasks").selectOption(awaited.id);

  await button(page, "Compare…").click();
  await expect(page.getByRole("dialog")).toContainText(/sales\.csv.*from release.*waits for #1 Lay the ground/);
  await page.screenshot({ path: test.info().outputPath("compare.png") });
  await button(page, "Start 2 tasks").click();
  await expect(page.locator("[data-panel]")).toHaveCount(2);

  const made = await deskhand.api.call(taskApi.list, { query: { project: project.id, limit: 2 } });
  const waiting = { base: "release", waitsFor: [awaited.id] };
  expect(made).toMatchObject([waiting, waiting]);
  for (const { id } of made) {
    const { entries } = await deskhand.api.call(fileApi.list, { scope: scopes.task(id), query: { recursive: true } });
    expect(entries.map(({ path }) => path)).toContain("inputs/sales.csv");
  }
});

test("adding a price for a priced model says so, and keeps the rates that were not edited @long", async ({
  deskhand,
  connectProvider,
  page,
}) => {
  const { name: provider } = await connectProvider("openai-chat", "coder");
  const price = { provider, model: "coder", input: 3, output: 15, cacheRead: 0.3, cacheWrite: 4 };
  await deskhand.api.call(usageApi.setPrice, { body: price });
  await deskhand.signIn(page);
  await page.goto(`${deskhand.url}/settings`);
  await button(page, "Add a price").click();
  await expect(page.getByRole("dialog")).toContainText("coder already has a price, set by you");
  await page.getByLabel("Output").fill("20");
  await button(page, "Replace price").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  expect(await deskhand.api.call(usageApi.prices, {})).toContainEqual(
    expect.objectContaining({ ...price, output: 20 }),
  );
});

test("a backlog task's prompt is edited in its page and from the command line @long", async ({ deskhand, page }) => {
  const task = await deskhand.startTask("Fix the totals", { start: false });
  const view = new TaskPage(page);
  await deskhand.signIn(page);
  await page.goto(`${deskhand.url}/tasks/${task.id}`);
  await button(page, "More actions").click();
  await page.getByRole("menuitem", { name: "Edit…" }).click();
  const prompt = page.getByLabel("What should the agent do?");
  await expect(prompt).toHaveValue("Fix the totals");
  await prompt.fill("Fix the tax\nIt is rounded twice.");
  await button(page, "Save").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Fix the tax");
  await expect(view.message("It is rounded twice.")).toBeVisible();

  expect(await deskhand.json("task", "edit", task.id, "Fix the tip", "--title", "Sums")).toMatchObject({
    title: "Sums",
  });
  await expect(view.thread.getByRole("article")).toHaveText([/Fix the tip/]);
});

import { taskApi } from "@deskhand/protocol";
import type { Locator } from "@playwright/test";
import { expect, test } from "./testing/fixtures.ts";

/** Both clicks land before the page can draw the button as busy. */
const clickTwice = (button: Locator) =>
  button.evaluate((element: HTMLElement) => {
    element.click();
    element.click();
  });

test("a double click, or another try after a lost reply, makes one task @long", async ({ deskhand, page }) => {
  const titles = async () => (await deskhand.api.call(taskApi.list, {})).map(({ title }) => title).reverse();
  await deskhand.signIn(page);

  await test.step("Try the demo", async () => {
    await clickTwice(page.getByRole("button", { name: "Try the demo" }));
    await expect(page).toHaveURL(/\/tasks\//);
  });

  const { id: project } = await deskhand.addProject();
  await page.goto(`${deskhand.url}/projects/${project}`);
  const dialog = page.getByRole("dialog");
  const backlog = dialog.getByRole("button", { name: "Add to backlog" });
  async function write(prompt: string): Promise<void> {
    await page.getByRole("button", { name: "New task" }).first().click();
    await dialog.getByLabel("What should the agent do?").fill(prompt);
  }

  await test.step("Add to backlog, and then the same words on purpose", async () => {
    for (const _ of [1, 2]) {
      await write("Sweep");
      await clickTwice(backlog);
      await expect(dialog).toBeHidden();
    }
  });

  await test.step("a lost reply", async () => {
    await page.route("**/projects/*/tasks", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await write("Dust");
    await backlog.click();
    await expect(dialog.getByText("The server is not answering")).toBeVisible();
    await backlog.click();
    await expect(dialog).toBeHidden();
  });

  await test.step("Start", async () => {
    await write("Mop");
    await clickTwice(dialog.getByRole("button", { name: "Start task" }));
    await expect(page).toHaveURL(/\/tasks\//);
  });
  expect(await titles()).toEqual([expect.any(String), "Sweep", "Sweep", "Dust", "Mop"]);
});

import { taskApi } from "@deskhand/protocol";
import { expect, test } from "./testing/fixtures.ts";

test("a board counts, finds and shows the tasks that it has not loaded @long", async ({ deskhand, page }) => {
  const { id: project } = await deskhand.addProject();
  for (let number = 1; number <= 80; number++) {
    await deskhand.api.call(taskApi.create, { project, body: { prompt: `Chore ${number}`, start: false } });
  }
  await deskhand.signIn(page);
  await page.goto(`${deskhand.url}/projects/${project}`);
  const backlog = page.getByRole("region", { name: "Backlog" });
  const more = (left: number) => backlog.getByRole("button", { name: `Show more (${left} left)` });
  await expect(more(55)).toBeVisible();

  const filter = page.getByRole("searchbox", { name: "Filter tasks" });
  await filter.fill("chore 79");
  await expect(backlog.getByRole("link")).toHaveText(["Chore 79"]);
  await backlog.getByRole("button", { name: "Actions for #79" }).click();
  await page.getByRole("menuitem", { name: "Cancel task" }).click();
  await expect(backlog.getByRole("link")).toHaveCount(0);
  await expect(page.getByText("Only cancelled tasks match the filter.")).toBeVisible();
  await filter.fill("errand");
  await expect(page.getByText("No task matches the filter.")).toBeVisible();
  await filter.clear();

  for (const left of [54, 29, 4]) await more(left).click();
  await expect(backlog.getByRole("link")).toHaveCount(79);
});

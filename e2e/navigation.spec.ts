import type { Page } from "@playwright/test";
import { FilesPage } from "./testing/files-page.ts";
import { expect, test } from "./testing/fixtures.ts";
import { TaskPage } from "./testing/task-page.ts";

// Every test also fails on anything that the content security policy refuses: see the fixtures.

const link = (page: Page, path: string) => page.locator(`a[href="${path}"]`).first();
const heading = (page: Page) => page.getByRole("heading", { level: 1 });

function countLoads(page: Page): () => number {
  let loads = 0;
  page.on("request", (request) => request.isNavigationRequest() && loads++);
  return () => loads;
}

test("every address is reached by a click, by going back and by a reload @long", async ({ deskhand, page }) => {
  const project = await deskhand.addProject();
  const first = await deskhand.startTask("Say one", { project, title: "First" });
  const second = await deskhand.startTask("Say two", { project, title: "Second" });
  const board = `/projects/${project.id}`;
  const tabs = ["terminal", "preview", "changes", "plan", "files", "details", "network", "usage"];
  const stops: [path: string, title: string][] = [
    ["/needs", "Needs you"],
    ["/library", "Library"],
    ["/wall", "Wall"],
    ["/settings", "Settings"],
    ["/audit", "Audit log"],
    [board, project.name],
    [`${board}/settings`, "Settings"],
    [`${board}/settings/network`, "Settings"],
    [`/tasks/${first.id}`, "First"],
    ...tabs.map((tab): [string, string] => [`/tasks/${first.id}/${tab}`, "First"]),
    [`/tasks/${second.id}`, "Second"],
    [board, project.name],
    [`${board}/wall`, "Wall"],
    ["/", "Home"],
  ];
  async function expectAt(path: string, title: string): Promise<void> {
    await expect(page).toHaveURL(deskhand.url + path);
    await expect(heading(page)).toHaveText(title);
    await expect(page.getByText(/Something went wrong|could not be shown/)).toBeHidden();
  }

  await deskhand.signIn(page);
  const loads = countLoads(page);
  for (const [path, title] of stops) {
    await link(page, path).click();
    await expectAt(path, title);
  }
  for (const [path, title] of stops.toReversed().slice(1)) {
    await page.goBack();
    await expectAt(path, title);
  }
  expect(loads()).toBe(0);
  for (const [path, title] of stops.slice(1)) {
    await page.goForward();
    await expectAt(path, title);
    await page.reload();
    await expectAt(path, title);
  }

  await test.step("addresses that people type", async () => {
    for (const [path, title] of [
      [`/tasks/${first.id}/desktop`, "First"],
      [`/tasks/${first.id}/plan/?since=review#top`, "First"],
      ["/tasks/none", "Task"],
      ["/tasks", "Not found"],
      [`/tasks/${first.id}/nothing`, "Not found"],
      [`${board}/settings/a/b`, "Not found"],
    ] as const) {
      await page.goto(deskhand.url + path);
      await expectAt(path, title);
    }
    await page.getByRole("link", { name: "Go home" }).click();
    await expectAt("/", "Home");
  });

  await test.step("a query follows the typing, and comes back", async () => {
    await link(page, "/library").click();
    await page.getByRole("searchbox").pressSequentially("year end");
    await expectAt("/library?search=year+end", "Library");
    await link(page, "/needs").click();
    await expectAt("/needs", "Needs you");
    await page.goBack();
    await expect(page.getByRole("searchbox")).toHaveValue("year end");
  });
});

test("an upload and a draft outlive navigation, even a click with the server away", async ({ deskhand, page }) => {
  const task = await deskhand.startTask("Say one", { title: "First" });
  const [view, files] = [new TaskPage(page), new FilesPage(page)];
  await deskhand.signIn(page);
  await page.goto(`${deskhand.url}/tasks/${task.id}/files`);
  const loads = countLoads(page);

  const held = new Promise<() => Promise<void>>((resolve) =>
    page.route(/\/api\/.*notes\.txt/, (route) => resolve(() => route.continue())),
  );
  await files.upload({ "notes.txt": "Kept" });
  const release = await held;
  await view.composer.fill("Half a thought");

  await link(page, "/library").click();
  await expect(heading(page)).toHaveText("Library");
  await page.route("**/needs.txt*", (route) => route.abort("connectionrefused"), { times: 1 });
  await link(page, "/needs").click();
  await expect(heading(page)).toHaveText("Needs you");
  await expect(page).toHaveURL(`${deskhand.url}/needs`);
  expect(loads()).toBe(0);

  await release();
  await link(page, `/tasks/${task.id}`).click();
  await link(page, `/tasks/${task.id}/files`).click();
  await expect(files.stored.file("notes.txt")).toBeVisible();
  await expect(view.composer).toHaveValue("Half a thought");
  expect(loads()).toBe(0);
});

// Takes the tutorial's pictures from the demo, on the scripted model: `npm run build && npx tsx scripts/pictures.ts`.
import { join } from "node:path";
import { installationApi, type Task, taskApi } from "@deskhand/protocol";
import { expect as baseExpect, chromium, type Page } from "@playwright/test";
import { findChromium } from "../e2e/testing/chromium.ts";
import { TestServer } from "../e2e/testing/server.ts";
import { TaskPage } from "../e2e/testing/task-page.ts";
import { onTestBed } from "./test-bed.ts";

const FOLDER = join(import.meta.dirname, "../docs/pictures");
// This only bounds a hang: four sandboxes start at once.
const expect = baseExpect.configure({ timeout: 900_000 });

async function takePictures(server: TestServer, page: Page): Promise<void> {
  async function save(name: string): Promise<void> {
    const trouble = await page.getByText(/startup script failed|Restart \d of/).allTextContents();
    if (trouble.length > 0) throw new Error(`The ${name} picture would show "${trouble[0]}" Try on a quieter machine.`);
    await page.screenshot({ path: join(FOLDER, `${name}.png`), animations: "disabled" });
  }
  const tasks = await server.api.call(installationApi.demoWall, { body: {} });
  async function taskIn(stage: Task["stage"], among = tasks): Promise<Task> {
    let found: Task | undefined;
    await expect(async () => {
      const now = await Promise.all(among.map(({ id }) => server.api.call(taskApi.show, { task: id })));
      found = now.find((task) => task.stage === stage && task.needs?.kind === stage);
      baseExpect(found, `A task in ${stage}`).toBeDefined();
    }).toPass({ timeout: 900_000 });
    return found as Task;
  }
  const fixed = await taskIn("code_review", tasks.slice(0, 1));
  const planned = await taskIn("plan_review");
  await server.signIn(page);

  await page.goto(`${server.url}/projects/${fixed.projectId}`);
  await expect(page.getByRole("region", { name: "Plan review", exact: true })).toContainText(planned.title);
  await save("board");

  await page.goto(`${server.url}/tasks/${fixed.id}`);
  await new TaskPage(page).steadyPicture();
  await save("task");

  await page.goto(`${server.url}/tasks/${planned.id}/plan`);
  await expect(page.getByRole("region", { name: "Design", exact: true })).toContainText("whole cents");
  await expect(new TaskPage(page).thread).toContainText("The plan is ready");
  await save("plan");

  await page.goto(`${server.url}/tasks/${fixed.id}/summary`);
  await expect(page.getByRole("status", { name: "Verdict" })).toContainText("All checks passed");
  await expect(new TaskPage(page).thread).toContainText("The test passes now");
  await save("summary");

  await page.goto(`${server.url}/tasks/${fixed.id}/changes`);
  await expect(page.getByRole("region", { name: /^Diff of #/ })).toContainText("spareCents");
  await expect(new TaskPage(page).thread).toContainText("The test passes now");
  await save("changes");
}

await onTestBed(async () => {
  const server = new TestServer();
  // The machine's git identity stays out of the pictures.
  Object.assign(server.env, { HOME: server.folder });
  const browser = await chromium.launch(findChromium());
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, reducedMotion: "reduce" });
    await takePictures(await server.start(), page);
    return 0;
  } finally {
    await browser.close();
    await server.dispose();
  }
});

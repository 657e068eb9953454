import { BUILT_IN_PROJECT, startupApi } from "@deskhand/protocol";
import { expect, test } from "./testing/fixtures.ts";
import { expectWellLaidOut } from "./testing/layout.ts";

const BUILD = { timeout: 180_000 };

test("an environment is prepared with one click, followed, mended and dropped in settings @long", async ({
  deskhand,
  page,
}) => {
  test.setTimeout(900_000);
  const project = await deskhand.addProject();
  const script = 'echo "<b>from startup</b>"\n';
  await deskhand.api.call(startupApi.save, { project: project.id, body: { script, seen: null } });
  const card = page.getByRole("region", { name: "Environment", exact: true });
  const state = card.getByRole("status").first();
  const log = card.getByRole("group", { name: "Build log" });
  const setup = page.getByRole("region", { name: "Setup script", exact: true });
  async function saveSetup(text: string): Promise<void> {
    await setup.getByRole("textbox").fill(text);
    await setup.getByRole("button", { name: "Save and push" }).click();
  }
  await deskhand.signIn(page);

  await test.step("the startup script is offered, beside it and with the environment", async () => {
    await page.goto(`${deskhand.url}/projects/${project.id}/settings/sandbox`);
    await expect(page.getByRole("button", { name: "Use the startup script" })).toBeVisible();
    await expectWellLaidOut(page, "offer", { axe: true });
    await page.getByRole("link", { name: "Environment" }).click();
    await expect(state).toHaveText("Not built");
    await expectWellLaidOut(page, "none", { axe: true });
    await card.getByRole("button", { name: "Use the startup script" }).click();
    await expect(state).toHaveText("Ready", BUILD);
    await expect(card).toContainText(/Built just now, [\d.]+ \w?B\. Builds run the startup script/);
    await card.getByText("Build log").click();
    await expect(log).toContainText("<b>from startup</b>");
    await expectWellLaidOut(page, "ready", { axe: true });
  });

  await test.step("a setup script's draft outlasts a reload, and its build's log is live", async () => {
    await setup.getByRole("textbox").fill("echo draft");
    await page.reload();
    await expect(setup.getByRole("textbox")).toHaveText("echo draft");
    await saveSetup('for n in $(seq 600); do echo "line $n"; sleep 1; done');
    await expect(log).toContainText("line 1\nline 2\nline 3\nline 4\n", BUILD);
    await expect(state).toHaveText("Building");
    await expectWellLaidOut(page, "building", { axe: true });
  });

  await test.step("dropping ends the build", async () => {
    await card.getByRole("button", { name: "Drop" }).click();
    await expect(state).toHaveText("Not built");
    await expect(card).not.toContainText("Built just now");
  });

  await test.step("a failed build shows its log, and the board leads there", async () => {
    await saveSetup("echo 'no such package' >&2; exit 3");
    await expect(state).toHaveText("Failed", BUILD);
    await page.goto(`${deskhand.url}/projects/${project.id}`);
    await expect(page.getByText("The environment could not be built")).toBeVisible();
    await expectWellLaidOut(page, "board", { axe: true });
    await page.getByRole("link", { name: "Show the log" }).click();
    await expect(log).toContainText("no such package");
    await expect(log).not.toContainText("line 1");
    await expectWellLaidOut(page, "failed", { axe: true });
    await card.getByRole("button", { name: "Rebuild" }).click();
    await expect(state).toHaveText(/Building|Waiting/);
  });
});

test("someone who waits for a startup script is led to the offer @long", async ({ deskhand, page }) => {
  const project = await deskhand.addProject();
  await deskhand.api.call(startupApi.save, { project: project.id, body: { script: "sleep infinity", seen: null } });
  const task = await deskhand.startTask("Hello", { project });
  await deskhand.signIn(page);
  await page.goto(`${deskhand.url}/tasks/${task.id}`);
  await expect(page.getByRole("link", { name: "Speed up" })).toBeVisible(BUILD);
  await expectWellLaidOut(page, "slow-startup");
  await page.getByRole("link", { name: "Speed up" }).click();
  await expect(page.getByRole("button", { name: "Use the startup script" })).toBeVisible();
});

test("beginning to write a task asks for a spare @long", async ({ deskhand, page }) => {
  const project = await deskhand.addProject();
  const warmed = (id: string) => page.waitForResponse((reply) => reply.url().endsWith(`/${id}/spare`) && reply.ok());
  await deskhand.signIn(page);
  await Promise.all([warmed(BUILT_IN_PROJECT.id), page.getByLabel("Describe the result").focus()]);
  await page.goto(`${deskhand.url}/projects/${project.id}`);
  await Promise.all([warmed(project.id), page.getByRole("button", { name: "New task" }).click()]);
});

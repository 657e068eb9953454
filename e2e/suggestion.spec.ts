import { projectApi, SETUP_PATH, SPECS_BRANCH, STARTUP_PATH, startupApi } from "@deskhand/protocol";
import { expect, test } from "./testing/fixtures.ts";
import { expectWellLaidOut } from "./testing/layout.ts";

const FILES = {
  ".nvmrc": "24\n",
  "package.json": JSON.stringify({ name: "shop", scripts: { dev: "vite" } }),
  "package-lock.json": JSON.stringify({ name: "shop", lockfileVersion: 3, packages: { "": { name: "shop" } } }),
  ".devcontainer/devcontainer.json": `{
    // As its editor wrote it.
    "image": "debian",
    "containerEnv": { "MODE": "development", "BANNER": "<b>Shop</b>" },
    "forwardPorts": [5173, "db:5432"],
  }`,
};

test("a new project's suggested set-up is saved only once it is accepted, as it was edited", async ({
  deskhand,
  page,
}) => {
  const upstream = deskhand.upstream(FILES);
  const dialog = page.getByRole("dialog", { name: "Suggested set-up" });
  const setup = dialog.getByRole("textbox", { name: "Setup script" });
  const saved = (path: string) => upstream.read(SPECS_BRANCH, path);
  const variables = async () => (await deskhand.api.call(projectApi.show, { project: "shop" })).settings.variables;
  await deskhand.signIn(page);

  await test.step("adding the project shows it, and skipping saves nothing", async () => {
    await page.getByRole("button", { name: "New project" }).click();
    await page.getByLabel("Git URL").fill(upstream.path);
    await page.keyboard.press("Enter");
    await expect(setup).toContainText("# From package-lock.jsonnpm ci");
    await expect(dialog.getByRole("list", { name: "Toolchains" })).toContainText("Node.js 24 .nvmrc");
    await expect(dialog.getByRole("list", { name: "Ports" })).toContainText("5173");
    await expect(dialog.getByRole("list", { name: "Not used" })).toContainText("Deskhand's own image");
    await dialog.getByRole("button", { name: "Skip" }).click();
    await expect(page.getByText("No tasks yet")).toBeVisible();
    expect([saved(SETUP_PATH), saved(STARTUP_PATH), await variables()]).toEqual([null, null, []]);
  });

  await test.step("settings offer it again, and an edit outlasts a stray Escape", async () => {
    await page.getByRole("link", { name: "Project settings" }).click();
    await page.getByRole("link", { name: "Environment" }).click();
    await page.getByRole("button", { name: "Suggest a set-up…" }).click();
    await setup.press("Control+End");
    await page.keyboard.type("echo mine");
    await page.keyboard.press("Escape");
    await page.getByRole("button", { name: "Go back" }).click();
    await dialog.getByLabel("Value of MODE").fill("test");
    await dialog.getByRole("switch", { name: "BANNER" }).uncheck();
  });

  await test.step("a script that was saved meanwhile is kept", async () => {
    await deskhand.api.call(startupApi.save, { project: "shop", body: { script: "echo theirs\n", seen: null } });
    await dialog.getByRole("button", { name: "Accept" }).click();
    await expect(dialog.getByRole("alert")).toContainText("would replace the startup script");
    await expect(dialog.getByRole("switch", { name: "Startup script" })).not.toBeChecked();
    await dialog.getByRole("button", { name: "Accept" }).click();
    await expect(dialog).toBeHidden();
    await expect(page.getByRole("textbox", { name: "Setup script" })).toContainText("echo mine");
    expect(saved(STARTUP_PATH)).toBe("echo theirs\n");
    expect(await variables()).toEqual([{ name: "MODE", value: "test" }]);
  });
});

test("a project's first repository brings the suggestion, which can replace a script @long", async ({
  deskhand,
  page,
}) => {
  const variables = [{ name: "MODE", value: "mine" }];
  const { id } = await deskhand.api.call(projectApi.create, { body: { name: "bare", settings: { variables } } });
  const upstream = deskhand.upstream(FILES);
  upstream.commit(SPECS_BRANCH, { [STARTUP_PATH]: "echo old\n" });
  await deskhand.signIn(page);
  await page.goto(`${deskhand.url}/projects/${id}/settings/repositories`);
  await page.getByRole("button", { name: "Add a repository" }).click();
  await page.getByLabel("Git URL").fill(upstream.path);
  await page.keyboard.press("Enter");

  const dialog = page.getByRole("dialog", { name: "Suggested set-up" });
  await expect(dialog.getByText("Yours is kept")).toHaveCount(2);
  await expectWellLaidOut(page, "suggestion", { axe: true });
  await dialog.getByRole("switch", { name: "Startup script" }).check();
  await expect(dialog.getByText("Replaces yours")).toBeVisible();
  await dialog.getByRole("list", { name: "Not used" }).scrollIntoViewIfNeeded();
  await expectWellLaidOut(page, "suggestion-end");
  await dialog.getByRole("button", { name: "Accept" }).click();
  await expect(dialog).toBeHidden();
  expect(upstream.read(SPECS_BRANCH, STARTUP_PATH)).toContain("npm run dev &");
  expect((await deskhand.json("project", "show", id)).settings.variables).toEqual([
    ...variables,
    { name: "BANNER", value: "<b>Shop</b>" },
  ]);
});

test("the command shows a suggestion, and replaces nothing unasked @long", async ({ deskhand }) => {
  const upstream = deskhand.upstream(FILES);
  const suggest = (...options: string[]) => deskhand.cli(["project", "suggest", "my shop", ...options]);
  const added = await deskhand.cli(["project", "add", "my shop", upstream.path]);
  expect(added.stdout).toContain("deskhand project suggest 'my shop'");
  expect((await suggest()).stdout).toMatch(/Setup script\n.*npm ci.*MODE=development.*Not used.*--accept\n$/s);

  await deskhand.json("project", "set", "my shop", "variable.MODE=mine");
  expect(await suggest("--accept")).toMatchObject({ code: 1, stderr: expect.stringContaining("the variable MODE") });
  expect(upstream.read(SPECS_BRANCH, SETUP_PATH)).toBeNull();

  expect((await suggest("--accept", "--keep")).stdout).toContain("the startup script and the variable BANNER.");
  const { setup, conflicts } = await deskhand.json("project", "suggest", "my shop");
  expect([upstream.read(SPECS_BRANCH, SETUP_PATH), conflicts]).toEqual([setup, ["variable.MODE"]]);

  await suggest("--accept", "--yes");
  expect((await deskhand.json("project", "suggest", "my shop")).conflicts).toEqual([]);
});

import { fileApi, scopes, secretApi, shareApi, tokenApi } from "@deskhand/protocol";
import type { Locator, Page } from "@playwright/test";
import { FilesPage } from "./testing/files-page.ts";
import { expect } from "./testing/fixtures.ts";
import { expectWellLaidOut, layoutFaults, WINDOWS } from "./testing/layout.ts";
import { addLongProject, LONG } from "./testing/long-names.ts";
import { test } from "./testing/sites.ts";
import { TaskPage } from "./testing/task-page.ts";

test.use({ viewport: WINDOWS.laptop });
// Each visits dozens of pages, in two windows and two themes.
test.describe.configure({ timeout: 1_200_000 });

const button = (page: Page, name: string | RegExp) => page.getByRole("button", { name, exact: true }).first();

/** Opens a dialog, by a click or a key, measures it, and closes it. */
async function checkDialog(page: Page, name: string, ...steps: (Locator | string)[]): Promise<void> {
  for (const step of steps) await (typeof step === "string" ? page.keyboard.press(step) : step.click());
  await expect(page.getByRole("dialog")).toBeVisible();
  await expectWellLaidOut(page, `dialog-${name}`);
  for (const submit of await page
    .getByRole("dialog")
    .getByRole("button", { name: /^(Start|Save|Merge$|Accept)/ })
    .all())
    await expect.soft(submit).toBeInViewport({ ratio: 1 });
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toBeHidden();
}

test("the measure finds controls that overlap, are cut off or cannot be read @long", async ({ page }) => {
  await page.setContent(`
    <p><button>Thread</button><button style="margin-left: -20px">Maximize</button></p>
    <p><button style="position: relative; left: 1250px">Restore</button></p>
    <div style="width: 30px; overflow: hidden"><button>Merge</button></div>
    <nav style="width: 30px; overflow-y: auto"><a href="/">Terminal</a></nav>
    <h1 style="width: 20px; overflow: hidden; text-overflow: ellipsis">Title</h1>
    <select aria-label="Agent" style="width: 50px"><option>The project's agent</option></select>
    <div style="height: 30px; overflow-y: auto"><p style="height: 900px"></p><button>Further down</button></div>`);
  expect(await layoutFaults(page)).toEqual([
    'nav "Terminal" scrolls sideways',
    'h1 "Title" is too narrow to read',
    'select "Agent" does not show its choice',
    'button "Restore" is cut off by the window',
    'button "Merge" is cut off by a div',
    'button "Thread" overlaps button "Maximize"',
  ]);
});

test("a task with long names fits every page that shows it @long", async ({ startServer, sites, page }) => {
  const server = await startServer(sites.env);
  const project = await addLongProject(server);
  const path = `${LONG.folder}/${LONG.file}`;
  const options = ["by its number", "by its date"].map((how) => `Match each invoice to the warehouse's receipt ${how}`);
  const task = await server.startTask(
    [
      "@stage planning",
      `$ cd "$DESKHAND_PLAN_DIR"; echo '# ${LONG.project}' | tee requirements.md design.md; echo '- [ ] ${LONG.file}' > tasks.md`,
      "@stage implementing",
      `$ mkdir ${LONG.folder} && echo ${path} | tee ${path} ~/outputs/${LONG.file} && git add . && git commit -m ${LONG.file}`,
      `@tool ask_person ${JSON.stringify({ question: `What goes in ${path}?`, options })}`,
      `$ curl -sS http://${sites.plain(LONG.host)}/`,
    ].join("\n"),
    { project, title: LONG.title, skipPlan: false },
  );
  await server.startTask(LONG.file, { project, start: false, waitsFor: [task.id] });
  const view = new TaskPage(page);
  const address = `${server.url}/tasks/${task.id}`;
  const item = (name: string) => page.getByRole("menuitem", { name });
  async function checkNeed(kind: string): Promise<void> {
    await task.until(({ needs }) => needs?.kind === kind);
    await page.goto(`${server.url}/needs`);
    await expect(page.getByRole("main").getByRole("link", { name: LONG.title })).toBeVisible();
    await expectWellLaidOut(page, `needs-${kind}`);
    await page.goto(address);
  }
  async function checkPane(name: string, shows: Locator): Promise<void> {
    await expect(shows).toBeVisible();
    await expectWellLaidOut(page, `task-${name}`, { axe: true });
  }
  await server.signIn(page);

  await test.step("Review opens on the plan while that is what there is to review", async () => {
    await checkNeed("plan_review");
    await view.open("Review");
    await checkPane("plan", page.getByRole("region", { name: "Design", exact: true }).getByText(LONG.project));
    await server.json("task", "approve", task.id);
  });

  await test.step("Watch", async () => {
    await checkNeed("question");
    await checkPane("desktop", view.desktop);
    await page.getByRole("switch", { name: "Take control" }).click();
    await expect(page.getByRole("switch", { name: "Pause the agent" })).toBeVisible();
    await expectWellLaidOut(page, "task-control");
    await button(page, "Maximize").click();
    await expect(button(page, "Restore")).toBeVisible();
    await expectWellLaidOut(page, "task-maximized");
    await button(page, "Restore").click();
    await view.open("Watch", "Terminal");
    await checkPane("terminal", page.getByText("This shell keeps running"));
    await button(page, options[0] ?? "").click();
  });

  await test.step("Details", async () => {
    await checkNeed("web");
    await view.open("Details");
    await checkPane("about", page.getByRole("region", { name: "About the task" }).getByText(task.branch));
    await view.open("Details", "Network");
    await checkPane("network", page.getByRole("table", { name: "Hosts" }));
    await button(page, "Allow for this task").click();
    await view.open("Details", "Usage");
    await checkPane("usage", page.getByRole("row", { name: /^All/ }));
  });

  await test.step("Review then opens on the summary", async () => {
    await checkNeed("code_review");
    await view.open("Review");
    await checkPane("summary", page.getByRole("status", { name: "Verdict" }));
    await view.open("Review", "Checks");
    await checkPane("checks", page.getByText("Nothing was checked"));
    await view.open("Review", "Changes");
    await checkPane(
      "changes",
      page
        .getByRole("region", { name: /^Diff of #/ })
        .getByTitle(path)
        .first(),
    );
    await checkDialog(page, "merge", button(page, /^Merge/));
    await page.getByRole("group", { name: "Commits" }).getByRole("button").first().click();
    await expect(page).toHaveURL(/commit=/);
    await expectWellLaidOut(page, "task-commit");
  });

  await test.step("Files", async () => {
    const { stored } = new FilesPage(page);
    await view.open("Files");
    await stored.file("outputs").click();
    await checkPane("files", stored.file(LONG.file));
    await checkDialog(page, "preview", stored.file(LONG.file));
    for (const name of ["Versions", "Move"])
      await checkDialog(page, name, button(page, `Actions for ${LONG.file}`), item(name));
  });

  await test.step("the task's dialogs", async () => {
    for (const name of ["Rename", "Fork", "Share", "Delete"])
      await checkDialog(page, `task-${name}`, button(page, "More actions"), item(name));
  });

  await test.step("each pane has a key", async () => {
    const keys = { 1: "", 2: "/plan", 3: "/changes", 4: "/files", 5: "/network", 6: "/usage", t: "/terminal" };
    for (const [key, pane] of Object.entries(keys)) {
      await page.keyboard.press(key);
      await expect(page).toHaveURL(address + pane);
    }
  });

  await test.step("the other pages", async () => {
    const { url } = await server.api.call(shareApi.create, { task: task.id, body: {} });
    const pages = {
      home: server.url,
      board: `${server.url}/projects/${project.id}`,
      wall: `${server.url}/wall`,
      library: `${server.url}/library`,
      audit: `${server.url}/audit`,
      usage: `${server.url}/projects/${project.id}/settings/usage`,
      "view-only": url,
    };
    for (const [name, address] of Object.entries(pages)) {
      await page.goto(address);
      await expect(
        page
          .getByRole("main")
          .getByText(name === "audit" ? LONG.host : LONG.title)
          .first(),
      ).toBeVisible();
      await expectWellLaidOut(page, name);
    }
  });

  await test.step("the wall's dialog", async () => {
    await server.signIn(page);
    await page.goto(`${server.url}/wall`);
    await button(page, "Panel actions").click();
    await item("Remove").click();
    await checkDialog(page, "add-panel", button(page, /^Add a panel/));
  });

  await test.step("a done task whose volume is kept", async () => {
    await task.sh(`truncate -s 260M ${path}.mp4`);
    await server.json("task", "merge", task.id);
    await task.until(({ sandbox }) => sandbox.state === "stopped");
    await page.goto(address);
    await checkPane("done", page.getByText("The volume is kept."));
    await checkDialog(page, "discard", button(page, "Discard…"));
    await checkDialog(page, "follow-up", button(page, "Follow up…"));
  });
});

test("settings and dialogs fit with long names @long", async ({ deskhand, connectProvider, page }) => {
  const { api, url } = deskhand;
  const project = await addLongProject(deskhand);
  project.upstream.commit(LONG.base, {
    [`${LONG.folder}/package.json`]: JSON.stringify({ scripts: { dev: "vite" }, dependencies: { vite: "*" } }),
    ".devcontainer.json": JSON.stringify({
      containerEnv: { [LONG.variable]: LONG.host },
      features: { [LONG.host]: {} },
    }),
  });
  const board = `${url}/projects/${project.id}`;
  const provider = await connectProvider("openai-chat", LONG.model);
  const first = await deskhand.startTask("Reconcile", { project, title: LONG.title, start: false });
  await deskhand.startTask(LONG.file, { project, start: false, waitsFor: [first.id] });
  const secret = { value: "a-value-of-ours", hosts: [`${LONG.host}.site.test`] };
  await api.call(secretApi.set, { project: project.id, secret: LONG.variable, body: secret });
  await api.call(fileApi.put, {
    scope: scopes.project(project.id),
    query: { path: LONG.file },
    bytes: new Blob(["#"]),
  });
  const token = await api.call(tokenApi.create, { body: { name: LONG.variable } });
  await api.call(shareApi.create, { task: first.id, body: {} });
  await deskhand.json("price", "set", provider.name, LONG.model, "--input", "1", "--output", "2");
  await deskhand.signIn(page);

  await test.step("the installation", async () => {
    await page.goto(`${url}/settings`);
    await expect(page.getByText(LONG.variable)).toBeVisible();
    await expectWellLaidOut(page, "installation");
    const limits = `Models and limits of ${provider.name}`;
    for (const name of ["Connect a model", limits, "Add a price", "Connect a forge", "New token"])
      await checkDialog(page, name, button(page, name));
    await api.call(tokenApi.revoke, { token: token.id });
  });

  await test.step("every section of a project's settings", async () => {
    const dialogs: Record<string, string[]> = {
      General: ["Delete…"],
      Repositories: ["Add a repository", "Edit shop"],
      Environment: ["Suggest a set-up…"],
      Secrets: ["Add a secret", `Remove ${LONG.variable}`],
      Integrations: ["Add an integration"],
      YAML: ["Import…"],
    };
    await page.goto(`${board}/settings`);
    const sections = page.getByRole("navigation", { name: "Project settings" }).getByRole("link");
    await expect(sections.first()).toBeVisible();
    for (const section of await sections.all()) {
      const name = await section.innerText();
      await section.click();
      await expect(section).toHaveAttribute("aria-current", "page");
      await expectWellLaidOut(page, `settings-${name}`);
      for (const opener of dialogs[name] ?? []) await checkDialog(page, opener, button(page, opener));
    }
  });

  await test.step("the board's dialogs, and those of every page", async () => {
    await page.goto(board);
    await checkDialog(page, "new-task", button(page, "New task"));
    await checkDialog(page, "compare", button(page, "New task"), button(page, "Compare…"));
    await checkDialog(page, "edit-task", button(page, "Actions for #2"), page.getByRole("menuitem", { name: "Edit" }));
    await checkDialog(page, "new-project", button(page, "New project"));
    await checkDialog(page, "palette", "Control+k");
    await checkDialog(page, "shortcuts", "?");
    await page.setViewportSize(WINDOWS.phone);
    await checkDialog(page, "sidebar", button(page, "Toggle the sidebar"));
  });

  await test.step("a task that has not started, and an address that leads nowhere", async () => {
    for (const [name, path, heading] of [
      ["backlog", `/tasks/${first.id}`, LONG.title],
      ["missing", "/nowhere", "Not found"],
    ] as const) {
      await page.goto(url + path);
      await expect(page.getByRole("heading", { level: 1 })).toHaveText(heading);
      await expectWellLaidOut(page, name);
    }
  });
});

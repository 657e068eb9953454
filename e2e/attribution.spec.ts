import {
  approvalApi,
  auditApi,
  createClient,
  fileApi,
  forgeApi,
  projectApi,
  scopes,
  shareApi,
  taskApi,
  threadApi,
  tokenApi,
  usageApi,
  userApi,
} from "@deskhand/protocol";
import type { Page } from "@playwright/test";
import { expectAccessible } from "./testing/accessibility.ts";
import { expect, test } from "./testing/fixtures.ts";
import { startGitea } from "./testing/gitea.ts";
import { addPerson, type TestPerson } from "./testing/people.ts";
import type { TestServer } from "./testing/server.ts";
import { TestTask } from "./testing/task.ts";

const commit = (file: string) => `$ echo ${file} > ${file} && git add -A && git commit -qm 'Add ${file}' && git log -1`;

const cliOf =
  (server: TestServer, { token }: TestPerson) =>
  (...args: string[]) =>
    server.cli(args, { env: { DESKHAND_URL: server.url, DESKHAND_TOKEN: token } });

async function look(page: Page, name: string): Promise<void> {
  await expectAccessible(page);
  for (const size of [
    { width: 390, height: 800 },
    { width: 1280, height: 800 },
  ]) {
    await page.setViewportSize(size);
    await page.screenshot({ path: test.info().outputPath(`${name}-${size.width}.png`) });
  }
}

test("a task is its asker's in commits and usage, and merges once a second member approves @long", async ({
  startServer,
  page,
  browser,
}) => {
  test.slow();
  const server = await startServer({ DESKHAND_SPARES: "1" });
  const project = await server.addProject();
  const join = (name: string) => addPerson(server, name, { [project.id]: "member" });
  const [ana, ben, cat] = [await join("Ana O'Néil"), await join("Ben"), await join("Cat")];
  await server.api.call(userApi.update, { user: ana.id, body: { email: "ana@example.test" } });
  const admin = await (await browser.newContext()).newPage();
  await server.signIn(admin);

  await test.step("a maintainer requires approval", async () => {
    await admin.goto(`${server.url}/projects/${project.id}/settings/workflow`);
    await admin.getByRole("switch", { name: "Require a second person's approval" }).click();
    await admin.getByRole("button", { name: "Save", disabled: false }).click();
    const yaml = async () => (await server.api.call(projectApi.export, { project: project.id })).yaml;
    await expect.poll(yaml).toContain("require_approval: true");
    const { entries } = await server.api.call(auditApi.list, { query: { action: "project.approval" } });
    expect(entries).toMatchObject([{ text: "Turned the required approval on." }]);
    await look(admin, "setting");
  });

  await server.api.call(projectApi.warm, { project: project.id });
  const spare = await server.spare(project.id);
  const body = { prompt: commit("one"), skipPlan: true };
  const task = new TestTask(
    server,
    await ana.api.call(taskApi.create, { project: project.id, body }),
    project.upstream,
  );
  const inReview = () => task.until(({ stage, settled }) => stage === "code_review" && settled);
  const described = (ref: string) => project.upstream.git("log", "-1", "--format=%an <%ae>%n%(trailers)", ref);
  const credit = `Ana O'Néil <ana@example.test>\nRequested-by: Ana O'Néil <ana@example.test>\nDeskhand-Task: ${task.id}`;

  await test.step("a spare's commit names her and the task, and a view-only link learns only her name", async () => {
    expect(await inReview()).toMatchObject({ createdBy: { id: ana.id }, sandbox: { runtimeId: spare } });
    expect(described(task.branch)).toBe(credit);
    expect(JSON.stringify(await task.thread())).toContain("ana@example.test");
    const { url } = await server.api.call(shareApi.create, { task: task.id, body: {} });
    const guest = createClient({ url: server.url, token: new URL(url).hash.slice(1) });
    const seen = [
      await guest.call(threadApi.page, { task: task.id, query: {} }),
      await guest.call(shareApi.task, { task: task.id }),
    ];
    expect(JSON.stringify(seen)).toContain("Ana O'Néil");
    expect(JSON.stringify(seen)).not.toContain("@example.test");
  });

  await test.step("neither she nor someone who put a file in can approve, and nobody can merge", async () => {
    expect((await cliOf(server, ana)("task", "approve-changes", task.id)).stderr).toContain("You started this task");
    await cat.api.call(fileApi.put, {
      scope: scopes.task(task.id),
      query: { path: "hint.txt" },
      bytes: new Blob(["A hint"]),
    });
    expect((await cat.api.call(approvalApi.list, { task: task.id })).refusal).toContain("You steered this task");
    const { code, stderr } = await server.cli(["task", "merge", task.id, "--despite-checks"]);
    expect([code, stderr]).toEqual([1, expect.stringContaining("neither started nor steered")]);
    expect((await cliOf(server, ben)("task", "approve-changes", task.id)).stdout).toContain("Ben approved");
  });

  await test.step("posting and opening the terminal do not steer, and the pages warn of what does", async () => {
    const dan = await join("Dan");
    const refusal = async () => (await dan.api.call(approvalApi.list, { task: task.id })).refusal;
    await dan.signIn(page);
    await page.goto(`${server.url}/tasks/${task.id}/changes`);
    await page.getByRole("button", { name: "Comment on line 1 of one" }).click();
    await page.getByRole("textbox", { name: "Comment", exact: true }).fill("Why?");
    await page.keyboard.press("Control+Enter");
    await expect(page.getByText("If you send comments to the agent, you steer the task")).toBeVisible();
    await look(page, "draft");
    await page.getByRole("button", { name: "Post 1 comment" }).click();
    await page.getByRole("button", { name: "Resolve" }).click();
    await page.goto(`${server.url}/tasks/${task.id}/terminal`);
    const terminal = page.getByRole("region", { name: "Terminal" });
    await expect(terminal).toContainText("If you type here, you steer the task");
    await expect(terminal).toContainText("$");
    await look(page, "terminal");
    expect(await refusal()).toBeNull();
    await page.keyboard.type("echo $((6 * 7))th\n");
    await expect(terminal).toContainText("42th");
    expect(await refusal()).toContain("You steered this task");
    await expect(terminal).not.toContainText("If you type here");
    await page.context().clearCookies();
  });

  await test.step("her monthly budget pauses the task until an administrator raises it", async () => {
    await server.json("usage", "budget", ana.name, "--tokens", "1");
    await ana.api.call(threadApi.say, { task: task.id, body: { text: commit("two") } });
    const { needs } = await task.until(({ needs, settled }) => needs?.kind === "budget" && settled);
    expect(needs?.text).toContain("Ana O'Néil has reached their monthly budget.");
    await admin.goto(`${server.url}/tasks/${task.id}`);
    await expect(admin.getByRole("log")).toContainText("Ana O'Néil");
    const raise = admin.getByRole("link", { name: "Change monthly budgets" });
    await expect(raise).toBeVisible();
    await look(admin, "paused");
    await raise.click();
    await expect(admin.getByText("Reached", { exact: true })).toBeVisible();
    await look(admin, "usage");
    await admin.getByRole("button", { name: "Change the monthly budget of Ana" }).click();
    await admin.getByLabel("Tokens", { exact: true }).fill("100000000");
    await admin.getByRole("button", { name: "Save budget" }).click();
    await task.until(() => task.pushed("two") !== null);
    await inReview();
    expect((await ana.api.call(usageApi.own, { query: {} })).usage).toEqual(
      (await server.api.call(usageApi.project, { project: project.id })).usage,
    );
    const narrow = await server.api.call(tokenApi.create, { body: { name: "bot", user: ana.id, project: project.id } });
    const bot = createClient({ url: server.url, token: narrow.secret });
    await expect(bot.call(usageApi.own, { query: {} })).rejects.toThrow("only one project");
  });

  await test.step("the new commit needs a new approval, and then merges", async () => {
    await ben.signIn(page);
    await page.goto(`${server.url}/tasks/${task.id}/changes`);
    await expect(page.getByText("but the branch has changed since")).toBeVisible();
    await look(page, "stale");
    await page.getByRole("button", { name: "Merge…" }).click();
    const dialog = page.getByRole("dialog");
    await expect(dialog.getByRole("button", { name: "Merge", exact: true })).toBeDisabled();
    await dialog.getByRole("button", { name: /^Approve / }).click();
    await expect(dialog.getByRole("button", { name: "Withdraw approval" })).toBeVisible();
    await look(page, "approved");
    await dialog.getByRole("button", { name: "Merge", exact: true }).click();
    await task.until(({ stage }) => stage === "done");
    expect(described("main")).toBe(`${credit}\nApproved-by: Ben`);
    const { entries } = await server.api.call(auditApi.list, { query: { actor: "Ben", task: task.id } });
    expect(entries.map(({ action }) => action)).toEqual(["task.merge", "changes.approve", "changes.approve"]);
  });
});

test("on Gitea, a pull request is opened as the person whose own token is stored @long", async ({
  startServer,
  page,
}) => {
  test.slow();
  const gitea = await startGitea(["olga", "walt"]);
  try {
    const [server, olga] = [await startServer(), gitea.as("olga")];
    await olga("POST", "user/repos", { name: "shop", private: true, auto_init: true });
    await olga("PUT", "repos/olga/shop/collaborators/walt", { permission: "write" });
    await server.api.call(forgeApi.connect, {
      body: { kind: "gitea", url: gitea.url, token: await gitea.token("olga") },
    });
    const repositories = [{ url: `${gitea.url}/olga/shop.git` }];
    const project = await server.api.call(projectApi.create, {
      body: { name: "shop", repositories, settings: { provider: "scripted" } },
    });
    const walt = await addPerson(server, "Walt", { shop: "member" });
    const body = { prompt: commit("one"), skipPlan: true };
    const task = new TestTask(
      server,
      await walt.api.call(taskApi.create, { project: project.id, body }),
      server.upstream(),
    );

    async function store(button: string): Promise<void> {
      await page.getByRole("button", { name: `${button} for ${gitea.name}` }).click();
      await page
        .getByRole("dialog")
        .getByLabel("Token", { exact: true })
        .fill(await gitea.token("walt"));
      await page.getByRole("button", { name: "Check and save" }).click();
      await expect(page.getByText("As walt", { exact: true })).toBeVisible();
    }
    await walt.signIn(page);
    await page.goto(`${server.url}/account`);
    await store("Add your token");
    await task.until(({ stage, settled }) => stage === "code_review" && settled);

    await gitea.as("walt")("DELETE", "users/walt/tokens/token-2");
    const open = () => cliOf(server, walt)("task", "pr", "open", task.id);
    expect((await open()).stderr).toContain(`${gitea.name} refused Walt's own token.`);
    await expect(page.getByText("It may have expired, or been revoked.")).toBeVisible();
    await look(page, "account");
    await store("Replace your token");
    expect((await open()).code).toBe(0);
    expect(await olga("GET", "repos/olga/shop/pulls")).toMatchObject([{ user: { login: "walt" } }]);
  } finally {
    await gitea.stop();
  }
});

import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { expectAccessible } from "./testing/accessibility.ts";
import { expect, test } from "./testing/fixtures.ts";
import { startGitea } from "./testing/gitea.ts";
import { TestTask } from "./testing/task.ts";
import { makeUpstream } from "./testing/upstream.ts";

const SHOP = "repos/olga/shop";
const ONLY_FEAT = "#!/bin/sh\nif grep -qvE ' refs/heads/(main$|feat/)'; then echo Only feat/ branches; exit 1; fi\n";

async function look(page: Page, name: string, subject: string): Promise<void> {
  await expectAccessible(page);
  for (const width of [390, 1280]) {
    await page.setViewportSize({ width, height: 800 });
    await page.getByLabel(subject).scrollIntoViewIfNeeded();
    await page.screenshot({ path: test.info().outputPath(`${name}-${width}.png`) });
  }
}

test("an upstream that takes only feat/* gets a planned task, and the plan outlasts a backup @long", async ({
  startServer,
  page,
}) => {
  const deskhand = await startServer();
  const upstream = makeUpstream(join(deskhand.folder, "shop.git"), { "README.md": "# Shop\n" });
  writeFileSync(join(upstream.path, "hooks", "pre-receive"), ONLY_FEAT, { mode: 0o755 });
  const project = await deskhand.json("project", "add", "shop", upstream.path);

  await test.step("a bad pattern is refused with its cause, and the page sets a good one", async () => {
    expect((await deskhand.cli(["project", "set", "shop", "branch-pattern=feat/{slug}"])).stderr).toMatch(
      /needs \{number\}/,
    );
    await deskhand.signIn(page);
    await page.goto(`${deskhand.url}/projects/${project.id}/settings/repositories`);
    await page.getByLabel("Branch pattern").fill("feat/{number} {slug}");
    await page.getByRole("button", { name: "Save" }).click();
    await expect(page.getByRole("main").getByRole("alert")).toContainText('cannot hold " "');
    await page.getByLabel("Branch pattern").fill("feat/{number}-{slug}");
    await page.getByLabel("Plans and the startup script").selectOption("deskhand");
    await look(page, "settings", "Plans and the startup script");
    await page.getByRole("button", { name: "Save" }).click();
    await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  });

  const plan = 'for f in requirements design tasks; do echo 修正 > "$DESKHAND_PLAN_DIR/$f.md"; done';
  const created = await deskhand.json("task", "new", "shop", `ログインを修正\n$ ${plan}`);
  const task = new TestTask(deskhand, created, upstream);

  await test.step("a task with a Japanese title is planned, stopped, resumed and merged", async () => {
    expect(task.branch).toMatch(/^feat\/000001-ログインを修正-[\da-f]{6}$/);
    await task.until(({ stage, settled, pushes }) => stage === "plan_review" && settled && pushes.length === 0);
    await task.act("stop");
    await task.until(({ sandbox }) => sandbox.state === "stopped");
    await deskhand.json("task", "approve", task.id);
    await task.say("$ echo ok > login.txt && git add -A && git commit -qm Login", "queue");
    await task.until(({ stage, settled }) => stage === "code_review" && settled);
    expect(task.pushed("login.txt")).toBe("ok\n");
    await deskhand.json("task", "merge", task.id);
    expect([upstream.read("main", "login.txt"), upstream.git("branch", "--list", "helix-specs")]).toEqual(["ok\n", ""]);
  });

  await test.step("a restored backup has the plan, and pushes it once upstream will have it", async () => {
    const file = join(deskhand.folder, "backup.tar.gz");
    const env = { DESKHAND_HOME: join(deskhand.folder, "copy") };
    expect((await deskhand.cli(["project", "delete", "shop"])).stderr).toMatch(/kept only in Deskhand/);
    await deskhand.json("backup", file);
    await deskhand.stop();
    expect(await deskhand.cli(["restore", file], { env })).toMatchObject({ code: 0 });
    const copy = await startServer(env);
    expect((await copy.cli(["task", "plan", task.id])).stdout).toContain("修正");
    rmSync(join(upstream.path, "hooks", "pre-receive"));
    await copy.json("project", "set", "shop", "specs=upstream");
    const folder = task.branch.replace("feat/000001-", "design/tasks/000001_");
    expect(upstream.read("helix-specs", `${folder}/design.md`)).toBe("修正\n");
  });
});

test("on Gitea, a task continues a colleague's pull request, and its fork has a branch of its own @long", async ({
  startServer,
  page,
}) => {
  const [deskhand, gitea] = await Promise.all([
    startServer({ DESKHAND_FORGE_POLL_SECONDS: "0.5" }),
    startGitea(["olga", "walt"]),
  ]);
  try {
    const [olga, walt] = [gitea.as("olga"), gitea.as("walt")];
    await olga("POST", "user/repos", { name: "shop", private: true, auto_init: true });
    await olga("PUT", `${SHOP}/collaborators/walt`, { permission: "write" });
    await olga("POST", `${SHOP}/branches`, { new_branch_name: "release/1" });
    await olga("POST", `${SHOP}/branch_protections`, { rule_name: "release/*" });
    await walt("POST", `${SHOP}/contents/tax.txt`, {
      content: btoa("20\n"),
      message: "Add the tax",
      new_branch: "walt/tax",
    });
    await deskhand.cli(["forge", "add", "gitea", gitea.url, "--token-file", "-"], {
      input: await gitea.token("olga"),
    });
    const project = await deskhand.json("project", "add", "shop", `${gitea.url}/olga/shop.git`);
    const refusal = async (branch: string) =>
      (await deskhand.cli(["task", "new", "shop", "Go", "--continue", branch])).stderr;
    const subjectsOf = async (branch: string): Promise<string[]> =>
      (await olga("GET", `${SHOP}/commits?sha=${encodeURIComponent(branch)}`)).map(
        (each: { commit: { message: string } }) => each.commit.message.trim(),
      );

    expect(await refusal("walt/tax")).toMatch(/walt\/tax of shop has no open pull request/);
    expect(await refusal("release/1")).toMatch(/release\/1 of shop is protected/);
    const pull = await walt("POST", `${SHOP}/pulls`, { head: "walt/tax", base: "release/1", title: "Tax" });

    await deskhand.signIn(page);
    await page.goto(`${deskhand.url}/projects/${project.id}`);
    await page.getByRole("button", { name: "New task" }).first().click();
    await page
      .getByLabel("What should the agent do?")
      .fill("Finish the tax\n$ cp tax.txt total.txt && git add -A && git commit -qm 'Add the total'");
    await page.getByRole("switch", { name: "Plan first" }).click();
    await page.getByLabel("Continue a branch").fill("walt/taxes");
    await page.getByRole("button", { name: "Start task" }).click();
    await expect(page.getByRole("dialog").getByRole("alert")).toContainText('shop has no branch "walt/taxes"');
    await look(page, "dialog", "Continue a branch");
    await page.getByLabel("Continue a branch").fill(pull.html_url);
    await page.getByRole("button", { name: "Start task" }).click();
    await page.waitForURL(/\/tasks\//);

    const id = new URL(page.url()).pathname.split("/")[2] ?? "";
    const inReview = (task: string) =>
      expect
        .poll(() => deskhand.json("task", "show", task), { timeout: 180_000 })
        .toMatchObject({ stage: "code_review", settled: true, pushes: [] });
    await inReview(id);
    expect(await deskhand.json("task", "show", id)).toMatchObject({
      branch: "walt/tax",
      base: "release/1",
      pullRequests: [{ number: pull.number }],
    });
    expect(await subjectsOf("walt/tax")).toEqual(["Add the total", "Add the tax", "Initial commit"]);
    expect((await deskhand.cli(["task", "diff", id])).stdout).toMatch(/tax\.txt[\s\S]*total\.txt/);
    expect((await deskhand.cli(["task", "commits", id])).stdout).toMatch(
      /was there.*Add the tax\n.*this task.*Add the total/,
    );
    expect(await refusal("walt/tax")).toMatch(/walt\/tax is in use by #1/);

    const fork = await deskhand.json("task", "fork", id, "$ git commit -q --amend -m 'Add the sum'");
    await inReview(fork.id);
    expect(fork).toMatchObject({
      branch: expect.stringMatching(/^feature\/000002-/),
      base: "release/1",
      pullRequests: [],
    });
    expect(await subjectsOf(fork.branch)).toEqual(["Add the sum", "Add the tax", "Initial commit"]);
    expect(await subjectsOf("walt/tax")).toEqual(["Add the total", "Add the tax", "Initial commit"]);

    await expect(() => olga("POST", `${SHOP}/pulls/${pull.number}/merge`, { Do: "merge" })).toPass();
    await expect.poll(async () => (await deskhand.json("task", "show", id)).stage, { timeout: 60_000 }).toBe("done");
  } finally {
    await gitea.stop();
  }
});

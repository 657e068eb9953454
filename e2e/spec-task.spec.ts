import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { projectApi, taskApi } from "@deskhand/protocol";
import type { Locator, Page } from "@playwright/test";
import { expectAccessible } from "./testing/accessibility.ts";
import { expect, test } from "./testing/fixtures.ts";
import { TestTask } from "./testing/task.ts";

const PLAN = "design/tasks/000001_add-a-discount";
const BRANCH = "feature/000001-add-a-discount";
const PRICE = "export function price(cents) {\n  return cents;\n}\n";

const column = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const diffOf = (page: Page) => page.getByRole("region", { name: /^Diff of #/ });
const fileIn = (diff: Locator, path: string) => diff.getByTitle(path).first();

async function writeComment(page: Page, ...lines: string[]) {
  await expect(page.getByRole("textbox", { name: "Comment", exact: true })).toBeFocused();
  await page.keyboard.insertText(lines.join("\n"));
  await page.keyboard.press("Control+Enter");
}

test("a task goes from the backlog to merged, through plan comments and line comments", async ({ deskhand, page }) => {
  const upstream = deskhand.upstream({ "price.js": PRICE, "notes.txt": "Prices are in cents.\n" });
  const project = await deskhand.addProject({ upstream });
  const start = upstream.git("rev-parse", "main");
  for (const branch of ["release", "next"]) upstream.git("branch", branch, "main");
  const release = upstream.commit("release", { VERSION: "2.1\n" });
  const board = `${deskhand.url}/projects/${project.id}`;
  const diff = diffOf(page);
  await deskhand.signIn(page);

  const task = await test.step("backlog", async () => {
    await page.goto(board);
    await page.getByRole("button", { name: "Add the first task" }).click();
    await page
      .getByLabel("What should the agent do?")
      .fill(
        [
          "Add a discount",
          `$ printf '# Discount\\n\\nEvery price is ten percent lower.\\n' > "$DESKHAND_PLAN_DIR/requirements.md"`,
          `$ printf '# Design\\n\\nChange price.js.\\n' > "$DESKHAND_PLAN_DIR/design.md"`,
          `$ printf -- '- [ ] Lower the price\\n- [ ] Tidy up\\n' > "$DESKHAND_PLAN_DIR/tasks.md"`,
        ].join("\n"),
      );
    await page.getByLabel("Base branch").fill("relaese");
    await page.getByRole("button", { name: "Add to backlog" }).click();
    await expect(page.getByRole("dialog").getByRole("alert")).toContainText('has no branch "relaese"');
    await page.getByLabel("Base branch").fill("release");
    await expectAccessible(page);
    await page.getByRole("button", { name: "Add to backlog" }).click();
    await expect(column(page, "Backlog")).toContainText("Add a discount");
    await expectAccessible(page);
    expect(upstream.git("branch", "--list", "feature/*")).toBe("");
    const [created] = await deskhand.api.call(taskApi.list, { query: { project: project.id } });
    if (!created) throw new Error("The task was not made");
    return new TestTask(deskhand, created, upstream);
  });

  await test.step("plan", async () => {
    await page.getByRole("button", { name: "Start #1" }).click();
    await task.until(({ stage, settled }) => stage === "plan_review" && settled);
    expect(await task.sh("git rev-parse HEAD")).toBe(`${release}\n`);
    await column(page, "Plan review").getByRole("link", { name: "Add a discount" }).click();
    expect(upstream.read("helix-specs", `${PLAN}/requirements.md`)).toContain("ten percent");
    expect(upstream.git("rev-parse", "main")).toBe(start);
  });

  await test.step("plan comments", async () => {
    await column(page, "Requirements").getByText("ten percent lower").click({ clickCount: 3 });
    await page.getByRole("button", { name: "Comment on the selection" }).click();
    await writeComment(
      page,
      "Make it twenty.",
      "@stage planning",
      `$ sed -i s/ten/twenty/ "$DESKHAND_PLAN_DIR/requirements.md"`,
      "@stage implementing",
      `$ sed -i '1s/\\[ \\]/[X]/; 2s/\\[ \\]/[~]/' "$DESKHAND_PLAN_DIR/tasks.md"`,
      "$ until [ -e /tmp/go ]; do sleep 0.2; done",
      "$ sed -i 's/return cents/return cents * 0.8/' price.js && git mv notes.txt NOTES.md && printf '\\0\\1' > logo.png",
      "$ git add -A && git commit -qm 'Lower the price' && echo later > scratch.txt",
    );
    await column(page, "Design").getByRole("button", { name: "Comment on this passage" }).last().press("Enter");
    await writeComment(page, "Only that file.");
    await page.reload();
    await expect(column(page, "Draft comments")).toContainText("Every price is ten percent lower.");
    await expectAccessible(page);
    await page.getByRole("button", { name: "Send 2 comments" }).click();

    await expect(column(page, "Requirements")).toContainText("twenty percent");
    await task.until(({ stage, settled }) => stage === "plan_review" && settled);
    const batches = (await task.thread()).filter(
      ({ kind, text }) => kind === "message" && text.includes("Make it twenty"),
    );
    expect(batches).toMatchObject([{ text: expect.stringContaining("Only that file.") }]);
    expect(upstream.read("helix-specs", `${PLAN}/requirements.md`)).toContain("twenty percent");

    await page.getByRole("radio", { name: "Since my last review" }).click();
    await expect(column(page, "Changes to requirements.md")).toContainText(/ten percent.*twenty percent/);
    await expect(column(page, "Changes to design.md")).toHaveText("No change");
    await expectAccessible(page);
    await page.getByRole("radio", { name: "Plan", exact: true }).click();
  });

  await test.step("an edit of one's own, and approval", async () => {
    await page.getByRole("button", { name: "Edit design.md" }).click();
    await page.getByRole("textbox", { name: "design.md" }).fill("# Design\n\nChange price.js, and keep cents.\n");
    await page.getByRole("button", { name: /^Approve / }).click();
    await expect(page.getByRole("dialog")).toContainText("Your edit of design.md is not saved");
    await page.getByRole("button", { name: "Go back" }).click();
    await page.getByRole("link", { name: /^Needs you \d+$/ }).click();
    await page.getByRole("article", { name: "Add a discount" }).getByRole("button", { name: "Approve" }).click();
    await expect(page.getByRole("dialog")).toContainText("Your edit of design.md is not saved");
    await page.getByRole("button", { name: "Go back" }).click();
    await page.goBack();
    await page.getByRole("button", { name: "Save and commit" }).click();
    await expect.poll(() => upstream.read("helix-specs", `${PLAN}/design.md`)).toContain("keep cents");
    await expect(page.getByRole("button", { name: "Edit design.md" })).toBeVisible();
    const read = upstream.git("log", "-1", "--format=%H", "helix-specs", "--", PLAN).slice(0, 7);
    await page.getByRole("button", { name: `Approve ${read}` }).click();
    await expect(page.getByText(`Approved at ${read}`)).toBeVisible();
  });

  await test.step("the checklist ticks in mid-turn, in the tab and on the card", async () => {
    const items = column(page, "Checklist").getByRole("listitem");
    await expect(items.filter({ hasText: "Lower the price" }).getByRole("img", { name: "Done" })).toBeVisible();
    await expect(items.filter({ hasText: "Tidy up" }).getByRole("img", { name: "In progress" })).toBeVisible();
    await page.goto(board);
    await expect(column(page, "Implementing").getByRole("progressbar")).toHaveText("1/2");
    await expect(column(page, "Implementing")).toContainText("Tidy up");
    await expectAccessible(page);
    await task.sh("touch /tmp/go");
    await column(page, "Code review").getByRole("link", { name: "Add a discount" }).click();
    await task.settled();
    expect(upstream.read(BRANCH, "price.js")).toContain("cents * 0.8");
    expect(upstream.read("helix-specs", `${PLAN}/tasks.md`)).toContain("[X] Lower the price");
    expect(upstream.git("rev-parse", "main")).toBe(start);
  });

  await test.step("the card leads to the summary, and that to the diff", async () => {
    await expect(page.getByRole("status", { name: "Verdict" })).toContainText("The checklist has 1 open item");
    await expect(column(page, "What the agent says")).toContainText("Tidy up");
    await page.getByRole("link", { name: "Read the diff" }).click();
  });

  await test.step("line comments", async () => {
    await expect(fileIn(diff, "notes.txt → NOTES.md")).toContainText("Renamed");
    await expect(fileIn(diff, "scratch.txt")).toContainText("Uncommitted");
    await expect(diff).toContainText("Binary file added");
    await expect(diff.locator(".tok-keyword").first()).toHaveText("export");
    await diff.getByRole("button", { name: "Comment on line 1 of price.js" }).focus();
    for (const key of ["j", "j", "Enter"]) await page.keyboard.press(key);
    await writeComment(
      page,
      "Round it.",
      "$ sed -i 's/cents \\* 0.8/Math.round(&)/' price.js && git commit -qam 'Round the price'",
    );
    await page.getByRole("radio", { name: "Split" }).click();
    await page.reload();
    await expect(diff).toContainText("Round it.");
    await expectAccessible(page);
    await page.getByRole("button", { name: "Send 1 comment" }).click();

    const sent = await task.entry(({ kind, text }) => kind === "message" && text.includes("Round it."));
    expect(sent.text).toMatch(/price\.js.*\b2\b[\s\S]*return cents \* 0\.8/);
    const shown = page.getByRole("log").getByRole("listitem").filter({ hasText: "Round it." });
    await expect(shown.getByRole("code")).toHaveText("price.js");
    await expect(shown.getByRole("blockquote")).toContainText("return cents * 0.8");
    await page.screenshot({ path: test.info().outputPath("comments.png") });
    await expect(diff).toContainText("Math.round");
    await task.until(({ stage, settled }) => stage === "code_review" && settled);
    expect(upstream.read(BRANCH, "price.js")).toContain("Math.round(cents * 0.8)");
    await page.getByRole("radio", { name: "Since my last review" }).click();
    await expect(page.getByRole("navigation", { name: "Changed files" }).getByRole("button")).toHaveText([/price\.js/]);
    await page.getByRole("button", { name: "Merge…" }).click();
    await expect(page.getByRole("dialog")).toContainText("Uncommitted changes to 1 file will not be merged");
    await page.getByRole("button", { name: "Go back" }).click();
  });

  await test.step("deleting it would leave another waiting, and the dialog says which", async () => {
    const next = await deskhand.json("task", "new", project.id, "Announce it", "--after", task.id, "--base", "next");
    expect(next).toMatchObject({ stage: "backlog", base: "next" });
    await page.getByRole("button", { name: "More actions" }).click();
    await page.getByRole("menuitem", { name: "Delete…" }).click();
    await expect(page.getByRole("dialog")).toContainText("#2 “Announce it” waits for this task");
    await page.getByRole("button", { name: "Go back" }).click();
    expect((await deskhand.cli(["task", "delete", task.id])).stderr).toContain("#2 “Announce it” waits");
    await deskhand.json("task", "delete", next.id, "--yes");
  });

  await test.step("merge into the base that it chose, with the sandbox gone and the project on another", async () => {
    const [repository] = (await deskhand.api.call(projectApi.show, { project: project.id })).repositories;
    await deskhand.api.call(projectApi.updateRepository, {
      project: project.id,
      repository: repository?.id ?? "",
      body: { baseBranch: "next" },
    });
    const stale = await deskhand.cli(["task", "merge", task.id, "--commit", release]);
    expect(stale).toMatchObject({ code: 1, stderr: expect.stringContaining(`is not at ${release}`) });
    await task.act("stop");
    await task.until(({ sandbox }) => sandbox.state === "stopped");
    await page.getByRole("radio", { name: "All", exact: true }).click();
    await page.reload();
    await expect(fileIn(diff, "scratch.txt")).toContainText("Uncommitted");

    const head = upstream.git("rev-parse", BRANCH);
    await page.getByRole("button", { name: "Merge…" }).click();
    const dialog = page.getByRole("dialog");
    await expect(dialog).toContainText(head.slice(0, 7));
    await expect(dialog).toContainText("These commits go to release upstream");
    await expect(dialog).toContainText("Uncommitted changes to 1 file will not be merged");
    await expectAccessible(page);
    await dialog.getByRole("button", { name: "Merge", exact: true }).click();
    await expect(page.getByText("This work is merged.")).toBeVisible();
    expect(upstream.git("merge-base", "release", head)).toBe(head);
    expect(upstream.read("release", "price.js")).toContain("Math.round(cents * 0.8)");
    expect(upstream.read("release", "scratch.txt")).toBeNull();
    expect(upstream.git("rev-parse", "main", "next")).toBe(`${start}\n${start}`);
    await task.entry(({ text }) => text === "Merged into release.");
    await page.getByRole("link", { name: "Watch" }).click();
    await expect(page.getByRole("img", { name: "Desktop", exact: true })).toBeVisible();
    await expect(page.getByText("This task is done, and takes no more messages.")).toBeVisible();
    await expect(page.getByRole("textbox")).toHaveCount(0);
    await page.screenshot({ path: test.info().outputPath("done.png") });
    await page.goto(board);
    await expect(column(page, "Done")).toContainText("Add a discount");
  });
});

test("a protected branch and a conflict are each said clearly, and a squash then goes through @long", async ({
  deskhand,
  page,
}) => {
  const task = await deskhand.startTask("Rename the shop\n$ echo '# Boutique' > README.md && git commit -qam Rename");
  const { upstream } = task;
  await task.until(({ stage, settled }) => stage === "code_review" && settled);
  await deskhand.signIn(page);
  await page.goto(`${deskhand.url}/tasks/${task.id}/changes`);
  const dialog = page.getByRole("dialog");
  const squash = dialog.getByRole("button", { name: "Squash and merge" });
  const hook = (script: string) =>
    writeFileSync(join(upstream.path, "hooks/pre-receive"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });

  hook("if grep -q refs/heads/main; then echo 'main is a protected branch' >&2; exit 1; fi");
  await page.getByRole("button", { name: "Merge…" }).click();
  await dialog.getByRole("radio", { name: "Squash" }).click();
  await squash.click();
  await expect(dialog.getByRole("alert")).toContainText("protected branch");

  hook("cat > /dev/null");
  const theirs = upstream.commit("main", { "README.md": "# Market\n" });
  await squash.click();
  await expect(dialog.getByRole("alert")).toContainText(/conflicts with main.*README\.md.*agent has been asked/);
  await page.keyboard.press("Escape");

  await task.say("$ git fetch -q && git merge -X ours --no-edit origin/main", "queue");
  await expect(diffOf(page)).toContainText("# Market");
  await task.until(({ stage, settled }) => stage === "code_review" && settled);
  await page.reload();
  await page.getByRole("button", { name: "Merge…" }).click();
  await squash.click();
  await expect(page.getByText("This work is merged.")).toBeVisible();
  expect(upstream.read("main", "README.md")).toBe("# Boutique\n");
  expect(upstream.git("log", "-1", "--format=%P", "main")).toBe(theirs);
});

test("a diff of 2,000 files, with 50,000 lines in one and a line of a megabyte, keeps the page small and answering @long", async ({
  deskhand,
  page,
}) => {
  const task = await deskhand.startTask(
    [
      "Generate code",
      "$ seq 50000 | sed 's/.*/export const big& = &;/' > big.js",
      "$ yes 'var a=1;' | head -n 125000 | tr -d '\\n' > bundle.js",
      `$ mkdir gen && for n in $(seq 1001 3000); do printf "export const file$n = %s;\\n" {1..25} > gen/$n.js; done`,
      "$ git add -A && git commit -qm Generate",
    ].join("\n"),
  );
  await task.until(({ stage, settled }) => stage === "code_review" && settled);
  let patchesAsked = 0;
  page.on("request", (request) => {
    if (request.url().endsWith("/patches")) patchesAsked += request.postDataJSON().files.length;
  });
  await deskhand.signIn(page);
  await page.goto(`${deskhand.url}/tasks/${task.id}/changes`);
  const diff = diffOf(page);

  async function expectShown(text: string) {
    await expect(diff).toContainText(text);
    const size = await page.evaluate(() => ({
      elements: document.querySelectorAll("*").length,
      text: document.querySelector("main")?.textContent.length,
    }));
    expect(size.elements).toBeLessThan(5000);
    expect(size.text).toBeLessThan(50_000);
  }

  await expect(page.getByText("2,002 files")).toBeVisible();
  await expectShown("big1 = 1;");

  await page.getByRole("navigation", { name: "Changed files" }).getByTitle("bundle.js").click();
  await expectShown("999,000 more characters");
  await diff.evaluate((element) => element.scrollBy(0, -200));
  await expectShown("big50000 = 50000;");
  await diff.getByRole("button", { name: "Comment on line 50000 of big.js" }).click();
  await page.keyboard.type("Too many");
  await expect(page.getByRole("textbox", { name: "Comment", exact: true })).toHaveValue("Too many");
  await page.keyboard.press("Control+Enter");

  await page.getByRole("radio", { name: "Split" }).click();
  await diff.evaluate((element) => element.scrollTo(0, element.scrollHeight));
  await expectShown("file3000 = 1;");
  await page.getByRole("searchbox", { name: "Filter files" }).fill("gen/2345");
  await expectShown("file2345 = 25;");
  expect(patchesAsked).toBeLessThan(100);
});

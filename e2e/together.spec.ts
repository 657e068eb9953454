import { commentApi, memberApi, taskApi } from "@deskhand/protocol";
import type { Browser, Page } from "@playwright/test";
import { expect, test } from "./testing/fixtures.ts";
import { expectWellLaidOut } from "./testing/layout.ts";
import { addPerson, type TestPerson } from "./testing/people.ts";
import { typeInShell } from "./testing/shell.ts";
import { TestTask } from "./testing/task.ts";
import { TaskPage } from "./testing/task-page.ts";
import { WallPage } from "./testing/wall-page.ts";

const TITLE = "Lower the price";
const WORK = "$ echo 8 > price.txt && git commit -qam Lower && echo done > ~/outputs/ledger.txt";

const button = (page: Page, name: string | RegExp) => page.getByRole("button", { name, exact: true });
const sidebar = (page: Page) => page.getByRole("navigation", { name: "Main" });
const go = (page: Page, name: string | RegExp) => sidebar(page).getByRole("link", { name }).click();
const needsCount = (page: Page) => sidebar(page).getByRole("link", { name: /^Needs you( \d+)?$/ });
const watching = (page: Page) => page.getByRole("img", { name: /^Also watching/ });

async function browserOf(browser: Browser, person: TestPerson): Promise<Page> {
  const page = await browser.newPage();
  await person.signIn(page);
  return page;
}

test.afterEach(({ browser }) => Promise.all(browser.contexts().map((context) => context.close())));

test("one person starts a task, a second reviews and merges it, and a third cannot find it", async ({
  startServer,
  browser,
}) => {
  const server = await startServer();
  const shop = await server.addProject({ upstream: server.upstream({ "price.txt": "10\n" }) });
  const other = await server.addProject();
  const people = [
    await addPerson(server, "Ada", { [shop.id]: "member" }),
    await addPerson(server, "Ben", { [shop.id]: "member" }),
    await addPerson(server, "Cy", { [other.id]: "maintainer" }),
  ] as const;
  const [ada, ben, cy] = await Promise.all([
    browserOf(browser, people[0]),
    browserOf(browser, people[1]),
    browserOf(browser, people[2]),
  ]);
  const bens = new WallPage(ben);
  let heardByCy = "";
  cy.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => (heardByCy += payload)));
  await cy.goto(`${server.url}/wall`);

  const task = await test.step("Ada starts it, and it is hers", async () => {
    await go(ada, shop.name);
    await button(ada, /^Add the first task/).click();
    await ada.getByLabel("What should the agent do?").fill(`${TITLE}\n${WORK}`);
    await ada.getByRole("switch", { name: "Plan first" }).uncheck();
    await button(ada, "Start task").click();
    await go(ada, TITLE);
    await expect(button(ada, "Assignee: Ada. Reviewer: nobody")).toBeVisible();
    const [made] = await server.api.call(taskApi.list, { query: { project: shop.id } });
    if (!made) throw new Error("The task was not made");
    await expect(needsCount(ada)).toHaveText("Needs you1");
    return new TestTask(server, made, shop.upstream);
  });

  await test.step("she asks Ben for a review, and the need becomes his", async () => {
    await expect(needsCount(ben)).toHaveText("Needs you");
    await button(ada, /^Assignee/).click();
    await ada.getByLabel("Reviewer", { exact: true }).selectOption("Ben");
    await button(ada, "Save").click();
    await expect(ben).toHaveTitle(/^\(1\) /);
    await expect(needsCount(ada)).toHaveText("Needs you");
    await expect(ada.getByRole("main").getByText("Needs Ben")).toBeVisible();
  });

  await test.step("Ben finds it by every way, and Cy by none", async () => {
    for (const [page, count] of [
      [ben, 1],
      [cy, 0],
    ] as const) {
      const main = page.getByRole("main");
      await go(page, "Wall");
      await expect(count ? bens.panel(task) : main.getByText("No task is running")).toBeVisible();
      await expect(sidebar(page).getByRole("link", { name: TITLE })).toHaveCount(count);
      await go(page, "Library");
      await expect(main.getByText(count ? "ledger.txt" : "No outputs yet")).toBeVisible();
      await button(page, /^Search/).click();
      await page.getByRole("dialog").getByRole("combobox").fill("ledger");
      await expect(page.getByRole("dialog").getByText(count ? TITLE : "Nothing matches.")).toBeVisible();
      await page.keyboard.press("Escape");
    }
    await expect(sidebar(cy).getByRole("link", { name: other.name })).toBeVisible();
    await cy.goto(`${server.url}/tasks/${task.id}`);
    await expect(cy.getByText("There is no such task")).toBeVisible();
  });

  await test.step("taking Ben's role away closes his stream, and the review is Ada's again", async () => {
    await go(ben, TITLE);
    await expect(new TaskPage(ben).desktop).toBeVisible();
    await expect(watching(ada)).toHaveAccessibleName("Also watching: Ben");
    expect(bens.streams(task).open).toBe(1);
    await server.api.call(memberApi.remove, { project: shop.id, person: "Ben" });
    await expect.poll(() => bens.streams(task).open).toBe(0);
    await expect(ben.getByText("There is no such task")).toBeVisible();
    await expect(watching(ada)).toBeHidden();
    await expect(needsCount(ada)).toHaveText("Needs you1");
    await expect(new TaskPage(ada).desktop).toBeVisible();
  });

  await test.step("with his role back, Ben reads the diff and merges", async () => {
    await server.api.call(memberApi.set, { project: shop.id, person: "Ben", body: { role: "member" } });
    await needsCount(ben).click();
    await ben.getByRole("link", { name: "Read the diff" }).click();
    await expect(ben.getByRole("region", { name: /^Diff of #/ })).toContainText("price.txt");
    await button(ben, "Merge…").click();
    await button(ben, "Merge").click();
    await expect(ben.getByText("This work is merged.")).toBeVisible();
    expect(shop.upstream.read("main", "price.txt")).toBe("8\n");
    for (const secret of [TITLE, shop.id]) expect(heardByCy).not.toContain(secret);
  });
});

test("people discuss a plan and a diff before the agent hears of it, and each has a shell @long", async ({
  startServer,
  browser,
}) => {
  const server = await startServer();
  const project = await server.addProject({ upstream: server.upstream({ "price.txt": "10\n" }) });
  const member = await addPerson(server, "Ada Lovelace", { [project.id]: "member" });
  const viewer = await addPerson(server, "Vi", { [project.id]: "viewer" });
  const plan = ["requirements", "design", "tasks"].map(
    (name) => `$ echo 'The ${name}.' > $DESKHAND_PLAN_DIR/${name}.md`,
  );
  const prompt = [TITLE, "@stage planning", ...plan, "@stage implementing", WORK].join("\n");
  const made = await member.api.call(taskApi.create, { project: project.id, body: { prompt } });
  const task = new TestTask(server, made, project.upstream);
  const [ada, vi] = await Promise.all([browserOf(browser, member), browserOf(browser, viewer)]);
  const both = (path: string) => Promise.all([ada, vi].map((page) => page.goto(`${server.url}/${path}`)));
  const discussion = (page: Page, number: number) => page.getByRole("article", { name: `Discussion ${number}` });
  const told = async () => (await task.thread()).flatMap((entry) => (entry.kind === "message" ? entry.text : []));
  const as = ({ token }: TestPerson, ...args: string[]) =>
    server.cli(args, { env: { DESKHAND_URL: server.url, DESKHAND_TOKEN: token } });
  async function write(page: Page, label: string, text: string): Promise<void> {
    await page.getByRole("textbox", { name: label, exact: true }).fill(text);
    await page.keyboard.press("Control+Enter");
  }
  await task.until(({ stage, settled }) => stage === "plan_review" && settled);

  await test.step("Needs you is each person's own, with a switch for everyone's", async () => {
    await both("needs");
    await expect(ada.getByRole("article", { name: TITLE })).toContainText("Waits for you");
    await expect(vi.getByText("Nothing needs you")).toBeVisible();
    await vi.getByRole("radio", { name: "Everyone's" }).click();
    await expect(vi.getByRole("article", { name: TITLE })).toContainText("Waits for Ada Lovelace");
    await expect(button(vi, "Approve")).toHaveCount(0);
    await expectWellLaidOut(ada, "needs", { axe: true });
    expect((await server.cli(["needs"])).stdout).toBe("Nothing needs you.\n");
    expect((await server.cli(["needs", "--everyone"])).stdout).toMatch(/Ada Lovelace +plan_review/);
    await server.json("task", "assign", task.id, "--nobody");
    expect(await server.json("needs")).toMatchObject([{ id: task.id, assignee: null }]);
    await server.json("task", "assign", task.id, "ada lovelace");
    expect((await server.cli(["task", "ask-review", task.id, "Vi"])).stderr).toContain("is not a member");
    expect((await server.cli(["task", "ask-review", task.id, "owner"])).stdout).toMatch(/Reviewer +\w/);
  });

  await test.step("a viewer's comment on the plan is answered and resolved, and the agent never has it", async () => {
    await both(`tasks/${task.id}/plan`);
    await expect(watching(vi)).toHaveAccessibleName("Also watching: Ada Lovelace");
    expect((await server.json("task", "people", task.id)).watching).toHaveLength(2);
    await vi.getByRole("button", { name: "Comment on this passage" }).first().press("Enter");
    await write(vi, "Comment", "Is this <b>needed</b>?");
    await expect(button(vi, "Post 1 comment")).toBeVisible();
    await expect(button(vi, /^(Send|Approve|Edit \w+\.md)/)).toHaveCount(0);
    await button(vi, "Post 1 comment").click();
    await expect(discussion(ada, 1)).toContainText(/Vi.*Is this <b>needed<\/b>\?/);
    await expect(button(ada, "Edit your comment")).toHaveCount(0);
    await button(ada, "Reply…").click();
    await write(ada, "Reply", "Yes, finance asked for it.");
    await expect(discussion(vi, 1)).toContainText("finance asked");
    await expectWellLaidOut(ada, "plan", { axe: true });
    await button(ada, /^Assignee/).click();
    await expect(ada.getByRole("dialog")).toContainText("Watching now");
    await expectWellLaidOut(ada, "people", { axe: true });
    await button(ada, "Cancel").click();
    await button(ada, /^Approve /).click();
    await expect(ada.getByRole("dialog")).toContainText("The plan has 1 open discussion.");
    await button(ada, "Go back").click();
    await button(vi, "Resolve").click();
    await expect(discussion(ada, 1)).toContainText("Resolved by Vi");
    await button(ada, /^Approve /).click();
    await task.until(({ stage, settled }) => stage === "code_review" && settled);
    expect((await told()).join()).not.toContain("needed");
  });

  await test.step("a comment on the diff goes only as the member read it", async () => {
    await both(`tasks/${task.id}/changes`);
    await button(vi, "Comment on line 1 of price.txt").click();
    await write(vi, "Comment", "Make it nine.");
    await button(vi, "Post 1 comment").click();
    await expect(discussion(ada, 3)).toContainText("Make it nine.");
    await button(ada, "Comment on removed line 1 of price.txt").click();
    await write(ada, "Comment", "A draft of Ada's");
    // A line in focus has a mark that stands outside its number.
    await ada.getByRole("heading", { name: TITLE }).click();
    await expectWellLaidOut(ada, "diff", { axe: true });
    await expectWellLaidOut(vi, "diff-viewer");
    await button(ada, "Send…").click();
    await expectWellLaidOut(ada, "send", { axe: true });
    await button(vi, "Edit your comment").click();
    await write(vi, "Comment", "Make it seven.");
    await expect(discussion(vi, 3)).toContainText("edited");
    await button(ada, "Send to the agent").click();
    await expect(ada.getByRole("alert")).toContainText("Comment 3 or its replies have changed");
    await button(ada, "Cancel").click();

    const body = { discussions: [{ number: 3, revision: 2 }] };
    await expect(viewer.api.call(commentApi.send, { task: task.id, body })).rejects.toMatchObject({ status: 403 });
    expect((await told()).join()).not.toContain("Make it");
    await button(ada, "1 open discussion").click();
    await expectWellLaidOut(ada, "discussions", { axe: true });
    await button(ada, "Send 1 discussion…").click();
    await button(ada, "Send to the agent").click();
    await expect(discussion(vi, 3)).toContainText("Sent to the agent by Ada Lovelace");
    expect((await told()).at(-1)).toMatch(/price\.txt.*> 8\n\nVi wrote:\nMake it seven\.$/s);
  });

  await test.step("the same from the command line", async () => {
    const comment = (person: TestPerson, verb: string, ...args: string[]) =>
      as(person, "task", "comment", verb, task.id, ...args);
    expect((await comment(viewer, "add", "price.txt:9", "None")).stderr).toContain("is not a line of the diff");
    expect((await comment(viewer, "add", "price.txt:1", "Why ten?", "--old")).stdout).toMatch(/^4@1 .*\n {2}> 10\n/);
    await comment(member, "reply", "4", "History.");
    expect((await comment(member, "edit", "4", "Mine")).stderr).toContain("Only its author");
    expect((await comment(member, "send", "4")).stderr).toContain("such as 3@2");
    expect((await comment(member, "list")).stdout).toMatch(/resolved by Vi.*sent by Ada Lovelace.*4@2/s);
    expect((await comment(member, "send", "4@2")).stdout).toBe("Sent 1 discussion.\n");
    expect((await told()).at(-1)).toMatch(/Why ten\?\n\nAda Lovelace replied:\nHistory\.$/);
  });

  await test.step("each person has their own shell, and finds it again", async () => {
    await typeInShell(task, member.token, "whose=ada; echo set-$whose", /set-ada/);
    const owners = await typeInShell(task, server.token, "echo is-$whose-$((6*7))", /is-\w*-42/);
    expect(owners).toContain("is--42");
    expect(owners).not.toContain("set-ada");
    await typeInShell(task, member.token, "echo still-$whose", /set-ada.*still-ada/s);
  });
});

import { rewindApi } from "@deskhand/protocol";
import { startTracker } from "../orchestrator/src/services/integrations/testing/tracker.ts";
import { serveLoopback } from "../orchestrator/src/services/web/testing/loopback.ts";
import { expectAccessible } from "./testing/accessibility.ts";
import { turn } from "./testing/agents.ts";
import { expect, test } from "./testing/fixtures.ts";
import { firstWork, laterWork, recalled, refusalOf, rewind, stateOf, undo } from "./testing/rewind.ts";
import { TaskPage } from "./testing/task-page.ts";

test("a task is rewound from its thread, and the rewind is undone", async ({ deskhand, page }) => {
  const task = await deskhand.startTask(firstWork);
  await task.settled();
  const before = await stateOf(task);
  await turn(task, laterWork);
  const after = await stateOf(task);
  const pushed = task.upstream.git("rev-parse", task.branch);
  const view = new TaskPage(page);
  const dialog = page.getByRole("dialog");

  await test.step("it says what it will do first", async () => {
    await deskhand.signIn(page);
    await page.goto(`${deskhand.url}/tasks/${task.id}`);
    await view.message("echo two").getByRole("button", { name: "Actions for this turn" }).click();
    await page.getByRole("menuitem", { name: "Rewind to before this" }).click();
    await expect(dialog).toContainText("are undone by a new commit");
    await expect(dialog.getByRole("region", { name: "What this cannot undo" })).toContainText("Files that git ignores");
    await expectAccessible(page);
    await dialog.getByRole("button", { name: "Rewind", exact: true }).click();
  });

  await test.step("the message is offered, and its turn is folded away", async () => {
    await expect(view.composer).toHaveValue(laterWork, { timeout: 120_000 });
    await expect(view.composer).toBeFocused();
    await expect(view.message("echo two")).toHaveCount(0);
    await view.thread.getByRole("button", { name: "Abandoned by a rewind" }).click();
    await expect(view.message("echo two")).toBeVisible();
    await expectAccessible(page);
  });

  await test.step("the files and the index are back, and upstream only gains a commit", async () => {
    expect(await task.settled()).toMatchObject({ stage: "code_review", sandbox: { attempt: 1 } });
    expect(await stateOf(task)).toBe(before);
    expect(await task.sh("cat build.log")).toBe("noise\n");
    expect([task.pushed("kept.txt"), task.pushed("doomed.txt")]).toEqual(["one\n", "one\n"]);
    expect(task.upstream.git("rev-parse", `${task.branch}^`)).toBe(pushed);
    expect(await recalled(task)).toEqual(["early"]);
  });

  await test.step("the undo brings all of it back", async () => {
    await undo(task);
    expect(await stateOf(task)).toBe(after);
    expect([task.pushed("kept.txt"), task.pushed("doomed.txt")]).toEqual(["two\n", null]);
    const turns = await deskhand.json("task", "turns", task.id);
    expect(turns).toMatchObject([{ abandoned: false }, { abandoned: false }, { abandoned: true }]);
    expect(await recalled(task)).toEqual(["early", "late"]);
  });
});

test(
  "a rewind names the hosts and integrations that it cannot undo",
  { tag: "@long" },
  async ({ startServer, page }, info) => {
    const [earlier, later] = [await serveLoopback((_, out) => out.end()), await serveLoopback((_, out) => out.end())];
    const tracker = await startTracker("token-of-the-tracker");
    const hosts = [earlier, later].map(({ port }) => `127.0.0.1:${port}`);
    const server = await startServer({ DESKHAND_PRIVATE_HOSTS: hosts.join() });
    const project = await server.addProject({ settings: { allowedHosts: hosts } });
    const integrate = ["integration", "add", project.id, "tracker", `${tracker.url}/mcp`, "--token-file", "-"];
    expect(await server.cli(integrate, { input: "token-of-the-tracker" })).toMatchObject({ code: 0 });
    const task = await server.startTask(`$ curl --noproxy '' ${earlier.url}\n@tool tracker_whoami`, { project });
    await task.settled();
    // Requests are counted in batches, and this has the batch written.
    await server.api.call(rewindApi.preview, { task: task.id, query: { before: 1 } });
    await turn(task, `$ curl --noproxy '' ${later.url}`, '@tool tracker_create_issue {"title": "Oops"}');

    const view = new TaskPage(page);
    async function look(name: string): Promise<void> {
      for (const size of [
        { width: 390, height: 844 },
        { width: 1280, height: 800 },
      ]) {
        await page.setViewportSize(size);
        await expectAccessible(page);
        await page.screenshot({ path: info.outputPath(`${name}-${size.width}.png`) });
      }
    }
    await server.signIn(page);
    await page.goto(`${server.url}/tasks/${task.id}`);
    await view.message("Oops").getByRole("button", { name: "Actions for this turn" }).click();
    await page.getByRole("menuitem", { name: "Rewind to before this" }).click();
    await expect(page.getByRole("region", { name: "What this cannot undo" }).getByRole("listitem")).toHaveText([
      /^Files that git ignores/,
      `Requests to ${hosts[1]}.`,
      "Calls of create_issue in tracker.",
    ]);
    await look("warning");
    await page.keyboard.press("Escape");

    const { stdout, stderr } = await server.cli(["task", "rewind", task.id, "--before", "2"]);
    expect(stderr).toMatch(/cannot undo.*Calls of create_issue in tracker/s);
    expect(stdout).toContain("The message was:\n$ curl");
    await expect(view.thread.getByRole("button", { name: "Abandoned by a rewind" })).toBeVisible();
    await look("rewound");

    await test.step("an undo that takes away a change made by hand can itself be undone", async () => {
      await task.sh("echo mine > by-hand.txt");
      await view.thread.getByRole("button", { name: "Undo the rewind" }).click();
      await page.getByRole("dialog").getByRole("button", { name: "Undo the rewind" }).click();
      await expect(view.message("Oops")).toBeVisible();
      await task.settled();
      expect(await task.sh("ls")).toBe("README.md\n");
      await undo(task);
      expect(await task.sh("cat by-hand.txt")).toBe("mine\n");
      await expect(view.message("Oops")).toHaveCount(0);
    });
    await Promise.all([earlier, later, tracker].map(({ close }) => close()));
  },
);

test("a rewind puts back the plan and the stage, and takes back the approval", { tag: "@long" }, async ({
  deskhand,
}) => {
  const write = (text: string) =>
    `$ cd "$DESKHAND_PLAN_DIR" && for name in requirements design tasks; do echo '- ${text}' > $name.md; done`;
  const task = await deskhand.startTask(write("[ ] first"), { skipPlan: false });
  await task.settled();
  const { folder } = await deskhand.json("task", "plan", task.id);
  const planned = () => task.upstream.read("helix-specs", `${folder}/design.md`);
  await turn(task, write("[x] second"), '$ echo more > "$DESKHAND_PLAN_DIR/notes.md"');
  await deskhand.json("task", "approve", task.id);
  await task.settled();
  await turn(task, "$ cd ~/repos/shop && echo done > done.txt && git add . && git commit -qm Done");
  const { approvedCommit } = await deskhand.json("task", "plan", task.id);
  const after = await stateOf(task);
  const specs = task.upstream.commit("helix-specs", { [`${folder}/remarks.md`]: "Mine\n" });

  expect(await rewind(task, 2)).toMatchObject({ stage: "plan_review", checklist: { done: 0, total: 1 } });
  expect(await deskhand.json("task", "plan", task.id)).toMatchObject({ approvedCommit: null });
  expect([planned(), task.pushed("done.txt")]).toEqual(["- [ ] first\n", null]);
  expect(task.upstream.git("rev-parse", "helix-specs^")).toBe(specs);
  expect(await task.sh('cd "$DESKHAND_PLAN_DIR" && ls && cat design.md')).toBe(
    "design.md\nremarks.md\nrequirements.md\ntasks.md\n- [ ] first\n",
  );

  expect(await undo(task)).toMatchObject({ stage: "code_review", rewind: { undoable: false } });
  expect(await deskhand.json("task", "plan", task.id)).toMatchObject({ approvedCommit });
  expect([planned(), task.pushed("done.txt")]).toEqual(["- [x] second\n", "done\n"]);
  expect((await stateOf(task)).replace(/^.*remarks.md:Mine\n/m, "")).toBe(after);
  expect(await refusalOf(task, "--undo")).toContain("no rewind to undo");

  await deskhand.json("task", "merge", task.id);
  expect(await refusalOf(task, "--before", "2")).toContain("Fork it");
});

import { chmodSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { rewindApi } from "@deskhand/protocol";
import { expectAccessible } from "./testing/accessibility.ts";
import { realAgents, turn } from "./testing/agents.ts";
import { expect, test } from "./testing/fixtures.ts";
import { firstWork, laterWork, recalled, stateOf } from "./testing/rewind.ts";
import type { TestTask } from "./testing/task.ts";
import { TaskPage } from "./testing/task-page.ts";

const rewind = (task: TestTask, before: number) => task.server.json("task", "rewind", task.id, "--before", `${before}`);
const undo = (task: TestTask) => task.server.json("task", "rewind", task.id, "--undo");
const refusalOf = async (task: TestTask, ...flags: string[]) => {
  const { code, stderr } = await task.server.cli(["task", "rewind", task.id, ...flags]);
  expect(code).toBe(1);
  return stderr;
};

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

for (const { name, label, format, models } of realAgents) {
  test(`${label} forgets the turns that were rewound`, { tag: "@long" }, async ({ deskhand, connectProvider }) => {
    test.slow();
    const provider = await connectProvider(format, models[0]);
    const project = await deskhand.addProject({ settings: { provider: provider.name } });
    const task = await deskhand.startTask(firstWork, { project, agent: name });
    await task.settled();
    const before = await stateOf(task);
    await turn(task, laterWork);
    const after = await stateOf(task);

    await rewind(task, 2);
    expect(await stateOf(task)).toBe(before);
    provider.asked.length = 0;
    expect(await recalled(task)).toEqual(["early"]);
    expect(provider.asked.filter(({ body }) => body.includes("echo late-"))).toEqual([]);

    await undo(task);
    expect(await stateOf(task)).toBe(after);
    expect(await recalled(task)).toEqual(["early", "late"]);

    await rewind(task, 1);
    expect(await task.sh("git status --short; git ls-files")).toBe("README.md\n");
    expect(await recalled(task)).toEqual([]);
  });
}

test("an agent that cannot reload gets a digest that ends there", { tag: "@long" }, async ({
  deskhand,
  connectProvider,
}) => {
  const provider = await connectProvider("openai-chat", "coder");
  const project = await deskhand.addProject({ settings: { provider: provider.name } });
  const task = await deskhand.startTask(firstWork, { project });
  await task.settled();
  await task.sh(`sed -i 's/"sessionId":"[^"]*"/"sessionId":"lost"/' ~/.local/state/deskhand/agent/conversation.json`);
  await turn(task, laterWork);
  await rewind(task, 2);
  provider.asked.length = 0;
  expect(await recalled(task)).toEqual([]);
  const sent = provider.asked.map(({ body }) => body).join();
  expect(sent).toMatch(/could not be reloaded.*echo early-/s);
  expect(sent).not.toContain("echo late-");
});

test("a rewind puts back the plan and the stage, and takes back the approval", { tag: "@long" }, async ({
  deskhand,
}) => {
  const write = (text: string) =>
    `$ cd "$DESKHAND_PLAN_DIR" && for name in requirements design tasks; do echo '- [ ] ${text}' > $name.md; done`;
  const task = await deskhand.startTask(write("first"), { skipPlan: false });
  await task.settled();
  const { folder } = await deskhand.json("task", "plan", task.id);
  const planned = () => task.upstream.read("helix-specs", `${folder}/design.md`);
  await turn(task, write("second"), '$ echo more > "$DESKHAND_PLAN_DIR/notes.md"');
  await deskhand.json("task", "approve", task.id);
  await task.settled();
  await turn(task, "$ cd ~/repos/shop && echo done > done.txt && git add . && git commit -qm Done");
  const { approvedCommit } = await deskhand.json("task", "plan", task.id);
  const after = await stateOf(task);
  const specs = task.upstream.commit("helix-specs", { [`${folder}/remarks.md`]: "Mine\n" });

  expect(await rewind(task, 2)).toMatchObject({ stage: "plan_review", checklist: { current: "first" } });
  expect(await deskhand.json("task", "plan", task.id)).toMatchObject({ approvedCommit: null });
  expect([planned(), task.pushed("done.txt")]).toEqual(["- [ ] first\n", null]);
  expect(task.upstream.git("rev-parse", "helix-specs^")).toBe(specs);
  expect(await task.sh('cd "$DESKHAND_PLAN_DIR" && ls && cat design.md')).toBe(
    "design.md\nremarks.md\nrequirements.md\ntasks.md\n- [ ] first\n",
  );

  expect(await undo(task)).toMatchObject({ stage: "code_review", rewind: { undoable: false } });
  expect(await deskhand.json("task", "plan", task.id)).toMatchObject({ approvedCommit });
  expect([planned(), task.pushed("done.txt")]).toEqual(["- [ ] second\n", "done\n"]);
  expect((await stateOf(task)).replace(/^.*remarks.md:Mine\n/m, "")).toBe(after);
  expect(await refusalOf(task, "--undo")).toContain("no rewind to undo");

  await deskhand.json("task", "merge", task.id);
  expect(await refusalOf(task, "--before", "2")).toContain("Fork it");
});

test("a task is rewound whatever state its sandbox is in", { tag: "@long" }, async ({ deskhand }) => {
  test.slow();
  const task = await deskhand.startTask(firstWork);
  await task.settled();
  const before = await stateOf(task);
  let turns = 1;
  async function work(...steps: string[]): Promise<number> {
    await turn(task, ...steps);
    return ++turns;
  }
  async function rest(action: "sleep" | "stop"): Promise<void> {
    await task.act(action);
    await task.settled();
  }
  async function wakeAndLook(): Promise<string> {
    await task.act("resume");
    await task.settled();
    return stateOf(task);
  }

  await test.step("working, with a message queued", async () => {
    await task.say(`${laterWork}\n$ sleep 600`);
    await task.runningCommand("sleep 600");
    await task.say("$ touch never", "queue");
    const query = { before: ++turns };
    expect(await deskhand.api.call(rewindApi.preview, { task: task.id, query })).toMatchObject({
      turns: 1,
      waiting: 1,
    });
    expect(await rewind(task, turns)).toMatchObject({ working: false, outcome: "completed", stage: "code_review" });
    expect(await stateOf(task)).toBe(before);
    expect(await task.entry(({ text }) => text === "$ touch never")).toMatchObject({
      abandoned: true,
      delivery: "withdrawn",
    });
    expect(await refusalOf(task, "--before", `${turns}`)).toContain("was abandoned");
  });

  await test.step("asleep: it stays so, and follows when it wakes", async () => {
    const number = await work(laterWork);
    await rest("sleep");
    await rewind(task, 1);
    await undo(task);
    expect(await rewind(task, number)).toMatchObject({ sandbox: { state: "sleeping", attempt: 1 } });
    expect(task.pushed("kept.txt")).toBe("one\n");
    expect((await deskhand.cli(["task", "diff", task.id])).stdout).not.toContain("new/b");
    expect(await wakeAndLook()).toBe(before);
    expect(await task.sh("cat build.log")).toBe("noise\n");
  });

  await test.step("stopped", async () => {
    const number = await work(laterWork);
    await rest("stop");
    expect(await rewind(task, number)).toMatchObject({ sandbox: { state: "stopped" } });
    expect(await wakeAndLook()).toBe(before);
    expect(await recalled(task)).toEqual(["early"]);
    turns++;
  });

  await test.step("what a later turn had git ignore stays, and stays ignored", async () => {
    await rewind(task, await work("$ echo vendor >> .gitignore && mkdir -p vendor/a && echo key > vendor/a/b"));
    expect(await stateOf(task)).toBe(before);
    expect(await task.sh("cat vendor/a/b")).toBe("key\n");
  });

  await test.step("in the middle of a merge, and with the checkout's history destroyed", async () => {
    const clash = "git stash -uq && git checkout -qb other HEAD^ && echo x > kept.txt && git add . && git commit -qm X";
    await rewind(task, await work(`$ ${clash} && git merge -`));
    expect(await stateOf(task)).toBe(before);
    await rewind(task, await work("$ echo stray > stray && rm -rf .git"));
    expect(await stateOf(task)).toBe(before);
  });

  await test.step("commits that upstream refused are reset", async () => {
    const hook = join(task.upstream.path, "hooks", "pre-receive");
    writeFileSync(hook, "#!/bin/sh\necho 'Not today' >&2; exit 1\n");
    chmodSync(hook, 0o755);
    const head = await task.sh("git rev-parse HEAD");
    const number = await work("$ git commit -qm Refused");
    rmSync(hook);
    expect(await rewind(task, number)).toMatchObject({ pushes: [] });
    expect(await task.sh("git rev-parse HEAD")).toBe(head);
    expect(`${task.upstream.git("rev-parse", task.branch)}\n`).toBe(head);
    expect(await stateOf(task)).toBe(before);
    turns = (await deskhand.json("task", "turns", task.id)).length;
  });

  await test.step("it is refused rather than lose a file that no checkpoint holds", async () => {
    const number = await work("$ truncate -s 260M video.mp4 && echo late-$((6 * 7))");
    expect(await refusalOf(task, "--before", `${number}`)).toContain("~/repos/shop/video.mp4 (it is over 250 MB)");
    expect(await task.sh("ls video.mp4")).toBe("video.mp4\n");
    expect(await recalled(task)).toEqual(["early", "late"]);
  });
});

import { projectApi, type StartupRun, taskApi } from "@deskhand/protocol";
import type { Page } from "@playwright/test";
import { expectAccessible } from "./testing/accessibility.ts";
import { expect, test } from "./testing/fixtures.ts";
import type { TestServer } from "./testing/server.ts";
import { TestTask } from "./testing/task.ts";
import { TaskPage } from "./testing/task-page.ts";

const SCRIPT = ".helix/startup.sh";
const TMUX = "tmux -S /run/user/1000/desk/tmux.sock";
const STARTUP_PANE = `"$(${TMUX} list-panes -a -f '#{==:#{@title},Startup script}' -F '#{pane_id}')"`;

/** Settings → Sandbox → Startup script. */
async function openPanel(deskhand: TestServer, page: Page, projectId: string) {
  await deskhand.signIn(page);
  await page.goto(`${deskhand.url}/projects/${projectId}/settings/sandbox`);
  const card = page.getByRole("region", { name: "Startup script", exact: true });
  const editor = card.getByRole("textbox", { name: "Startup script" });
  const button = (name: string) => card.getByRole("button", { name });
  async function save(script: string) {
    await editor.fill(script);
    await button("Save and push").click();
    await expect(card.getByText(/^Saved in/)).toBeVisible();
  }
  return { card, editor, button, save };
}

async function startupOf(task: TestTask, state: StartupRun["state"], printed: string) {
  await task.until(({ sandbox: { startup } }) => startup?.state === state && startup.tail.includes(printed));
}

const terminalOf = (task: TestTask) => task.sh(`${TMUX} capture-pane -p -J -S -100 -t ${STARTUP_PANE}`);
const windowOf = (task: TestTask, program: string) =>
  task.sh(`xdotool search --onlyvisible --class ${program} getwindowname %@ || true`);

/** Looks in the agent's own record of its conversation, which holds all that it was sent. */
async function expectAgentWasTold(task: TestTask, words: string) {
  await task.sh(`grep -rqaF "${words}" ~/.local/state/deskhand/agent`);
}

async function toolResult(task: TestTask, step: string): Promise<string> {
  const { seq } = await task.say(step, "queue");
  const done = await task.entry((entry) => entry.seq > seq && entry.kind === "tool" && entry.tool.status !== "running");
  await task.settled();
  return done.text;
}

test("the script is a file on helix-specs, with a history, and a change not yet seen is never saved over @long", async ({
  deskhand,
  page,
}) => {
  const upstream = deskhand.upstream({ "README.md": "# Shop\n", [SCRIPT]: "echo from the code branch\n" });
  const project = await deskhand.addProject({ upstream });
  const { card, editor, button, save } = await openPanel(deskhand, page, project.id);
  const both = card.getByRole("region", { name: "Both versions" });
  await expect(card).toContainText("That copy has no effect");

  await test.step("saving makes the orphan branch, and pushes", async () => {
    await save("echo first\n");
    expect(upstream.read("helix-specs", SCRIPT)).toBe("echo first\n");
    expect(() => upstream.git("merge-base", "main", "helix-specs")).toThrow();
  });

  await test.step("a push from outside shows up when the person comes back to the page", async () => {
    upstream.commit("helix-specs", { [SCRIPT]: "echo second\n" }, "Edit it elsewhere");
    await page.evaluate(() => dispatchEvent(new Event("focus")));
    await expect(editor).toHaveText("echo second");
    await expect(card.getByRole("list", { name: "History" }).getByRole("listitem")).toHaveText([
      /Edit it elsewhere.*Colleague/,
      /Update the startup script/,
    ]);
  });

  await test.step("a save over an unseen push is refused, and both versions are shown", async () => {
    await editor.fill("echo mine\n");
    upstream.commit("helix-specs", { [SCRIPT]: "echo theirs\n" });
    await editor.press("Control+s");
    await expect(both).toContainText(/echo theirs.*echo mine/);
    expect(upstream.read("helix-specs", SCRIPT)).toBe("echo theirs\n");
    await expectAccessible(page);
  });

  await test.step("the draft outlives another push and a reload", async () => {
    upstream.commit("helix-specs", { [SCRIPT]: "echo theirs again\n" });
    await page.reload();
    await expect(both).toContainText(/echo theirs again.*echo mine/);
    await expect(editor).toHaveText("echo mine");
    await button("Save mine over it").click();
    await expect.poll(() => upstream.read("helix-specs", SCRIPT)).toBe("echo mine\n");
    await expect(both).toHaveCount(0);
  });
});

test("a script is tested, and run again, in a sandbox with no task @long", async ({ deskhand, page }) => {
  const upstream = deskhand.upstream({ "README.md": "# Shop\n", [SCRIPT]: "touch ~/code-branch-copy-ran\n" });
  const yaml = {
    apiVersion: "helix.ml/v1alpha1",
    kind: "Project",
    metadata: { name: "from-yaml" },
    spec: { repository: { url: upstream.path }, startup: { script: 'echo "from the YAML, in $PWD"\n' } },
  };
  const { projectId } = await deskhand.api.call(projectApi.apply, { body: { yaml: JSON.stringify(yaml) } });
  const { card, editor, button, save } = await openPanel(deskhand, page, projectId ?? "");
  const run = card.getByRole("region", { name: "Test run" });
  const result = run.getByRole("status").first();
  const output = run.getByRole("group", { name: "The end of the output" });

  const trial =
    await test.step("the YAML's script is read-only, and runs in the checkout, in the terminal", async () => {
      await expect(card).toContainText("helix-specs has no script, so the one in the project's YAML is used");
      await expect(editor).toHaveAttribute("aria-readonly", "true");
      const started = page.waitForResponse(/\/startup\/trial$/);
      await button("Test in a new sandbox").click();
      const trial = new TestTask(deskhand, await (await started).json(), upstream);
      await expect(result).toHaveText("Succeeded");
      await expect(output).toContainText(/from the YAML, in .*\/repos\/shop/);
      await expect(new TaskPage(page).desktop).toBeVisible();
      expect(await terminalOf(trial)).toContain("from the YAML");
      await trial.sh("test ! -e ~/code-branch-copy-ran");
      await expectAccessible(page);
      return trial;
    });
  const { runtimeId } = (await trial.show()).sandbox;

  await test.step("a failure is shown, and stays in a shell that works", async () => {
    await button("Copy it to the branch").click();
    await expect(card.getByText(/^Saved in/)).toBeVisible();
    await save("echo no such database >&2\nexit 3\n");
    await button("Run again").click();
    await expect(result).toHaveText("Failed with exit code 3");
    await expect(output).toContainText("no such database");
    await trial.sh(`${TMUX} send-keys -t ${STARTUP_PANE} 'echo answer $((6 * 7))' Enter`);
    await expect.poll(() => terminalOf(trial)).toMatch(/no such database[\s\S]*answer 42/);
  });

  await test.step("a script that reads its input is said to be still running", async () => {
    await save("echo Your name?\nread name\n");
    await button("Run again").click();
    await expect(output).toContainText("Your name?");
    await expect(result).toHaveText("Still running");
  });

  const lines = (word: string, end: string) =>
    ["#!/bin/bash", "set -e", "if true; then", `echo "${word} café"`, "fi"].join(end);
  const asSaved = {
    crlf: Buffer.from(`\uFEFF${lines("crlf", "\r\n")}\r\n`),
    utf16: Buffer.from(`\uFEFF${lines("utf16", "\r\n")}`, "utf16le"),
    latin: Buffer.from(lines("latin", "\r"), "latin1"),
    bare: Buffer.from('[[ -d .git ]] && echo "bare café"'),
  };
  for (const [word, bytes] of Object.entries(asSaved)) {
    await test.step(`it works however an editor saved it: ${word}`, async () => {
      upstream.commit("helix-specs", { [SCRIPT]: bytes });
      await button("Run again").click();
      await expect(output).toContainText(`${word} café`);
      await expect(result).toHaveText("Succeeded");
    });
  }

  expect((await trial.show()).sandbox.runtimeId).toBe(runtimeId);
  expect(await deskhand.api.call(taskApi.list, { query: { project: projectId ?? "" } })).toEqual([]);
  await button("End the test").click();
  await expect(run).toHaveCount(0);
  await expect.poll(() => deskhand.docker("ps", "-aq", "--filter", `id=${runtimeId}`)).toBe("");
});

test("a script that hangs or fails stops neither desktop nor agent, and a server that it leaves is shown in Firefox @long", async ({
  deskhand,
  page,
}) => {
  const upstream = deskhand.upstream({ "index.html": "<title>Corner shop</title><h1>Open for business</h1>\n" });
  upstream.commit("helix-specs", { [SCRIPT]: "echo installing for ever\nsleep infinity\n" });
  const project = await deskhand.addProject({ upstream, settings: { startupHoldSeconds: 2 } });
  const task = await deskhand.startTask("$ echo went on > ~/first-turn", { project });
  await deskhand.signIn(page);
  await page.goto(`${deskhand.url}/tasks/${task.id}`);
  async function runAgain(script: string) {
    upstream.commit("helix-specs", { [SCRIPT]: script });
    await page.getByRole("button", { name: "Run again" }).click();
  }

  await test.step("it never returns: past the hold's deadline the agent goes on, and Zed is up", async () => {
    await task.settled();
    expect(await task.sh("cat ~/first-turn")).toBe("went on\n");
    await expect.poll(() => windowOf(task, "dev.zed.Zed")).toContain("shop");
    await expect(page.getByText("The startup script is still running.")).toBeVisible();
    await expectAgentWasTold(task, "startup script is still running");
    const [, log] = /output is in (\S+)\./.exec(await toolResult(task, "@tool startup_status {}")) ?? [];
    expect(await task.sh(`cat ${log}`)).toContain("installing for ever");
  });

  await test.step("it fails: the page and the agent are told", async () => {
    await runAgain("echo port taken\nexit 7\n");
    await expect(page.getByRole("alert").filter({ hasText: "failed with exit code 7" })).toContainText("port taken");
    expect(await toolResult(task, "$ echo still $((1 + 1))")).toContain("still 2");
    await expectAgentWasTold(task, "startup script failed with status 7");
  });

  await test.step("it ends with a server that holds its output open", async () => {
    await runAgain(
      "python3 -m http.server 8000 &\nuntil curl -so /dev/null localhost:8000; do sleep 0.1; done\necho serving\n",
    );
    await startupOf(task, "succeeded", "serving");
    expect(await toolResult(task, '@tool startup_status {"wait_seconds": 60}')).toContain("has finished");
    await toolResult(task, '@tool browser_open {"url": "http://localhost:8000/"}');
    expect(await toolResult(task, "@tool browser_read {}")).toContain("Open for business");
    expect(await windowOf(task, "firefox")).toContain("Corner shop");
  });
});

test("the first turn can be held, and the script, variables and files are there at every start @long", async ({
  deskhand,
  page,
}) => {
  const project = await deskhand.addProject();
  const { save } = await openPanel(deskhand, page, project.id);
  async function fillIn(title: string, fill: () => Promise<void>) {
    const card = page.getByRole("region", { name: title, exact: true });
    await fill();
    await card.getByRole("button", { name: "Save", exact: true }).click();
    await expect(card.getByRole("status")).toHaveText("Saved");
  }
  await save('until [ -e ~/go ]; do sleep 0.1; done\necho "$GREETING, $(cat .env)" | tee ~/started\n');
  await fillIn("Hold the first turn", () => page.getByLabel("Wait at most (seconds)").fill("600"));
  await fillIn("Environment variables", async () => {
    await page.getByRole("button", { name: "Add a variable" }).click();
    await page.getByLabel("Name of variable 1").fill("GREETING");
    await page.getByLabel("Value of variable 1").fill("it's $here");
  });
  await fillIn("Files", async () => {
    await page.getByRole("button", { name: "Add a file" }).click();
    await page.getByLabel("Path of file 1").fill(".env");
    await page.getByLabel("Content of file 1").fill("PORT=8000");
  });
  await expect(page.getByText("Readable by the agent")).toHaveCount(2);
  const expected = "it's $here, PORT=8000";

  const task = await deskhand.startTask(
    '$ { cat ~/started; echo "$GREETING"; } > seen.txt; git add -A; git commit -qm Look',
    { project },
  );
  await task.until(({ sandbox }) => sandbox.startup?.state === "running");
  // The agent has opened its conversation, so only the hold keeps it from the turn.
  await expect(() => task.sh("grep -rqa 'New session' ~/.local/share/opencode")).toPass();
  expect((await task.thread()).filter(({ kind }) => kind === "tool")).toEqual([]);
  await task.sh("touch ~/go");
  await task.settled();
  expect(task.pushed("seen.txt")).toBe(`${expected}\nit's $here\n`);
  expect(task.pushed(".env")).toBeNull();

  for (const [action, state] of [
    ["sleep", "sleeping"],
    ["stop", "stopped"],
  ] as const) {
    await task.sh("rm .env ~/started ~/go");
    await task.act(action);
    await task.until(({ sandbox }) => sandbox.state === state);
    await task.act("resume");
    await task.running();
    await task.sh("touch ~/go");
    await startupOf(task, "succeeded", expected);
    expect(await task.sh("cat ~/started; git status --porcelain")).toBe(`${expected}\n`);
  }
});

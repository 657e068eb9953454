import { type Entry, MAX_TOOL_OUTPUT, taskApi, toolOutput } from "@deskhand/protocol";
import { expect, test } from "./testing/fixtures.ts";
import type { TestTask } from "./testing/task.ts";

const PATIENCE = { timeout: 120_000, intervals: [500, 1000] };
const ZED = "--class dev.zed.Zed";
const TERMINAL = "--classname '^desk$'";
const FIREFOX = "--classname Navigator";

const find = (app: string) => `xdotool search --onlyvisible ${app}`;
const titleOf = (task: TestTask, app: string) => task.sh(`${find(app)} getwindowname || true`);
const pane = (task: TestTask, place: string) =>
  task.sh(`tmux -S /run/user/1000/desk/tmux.sock capture-pane -pJ -S - -t 'desk:.{${place}}'`);
const calls = (thread: Entry[]) =>
  thread.flatMap((entry) => (entry.kind === "tool" ? [{ ...entry.tool, output: toolOutput(entry) }] : []));

async function ask(task: TestTask, steps: string[]) {
  const { seq } = await task.say(steps.join("\n"));
  await task.settled();
  return calls((await task.thread()).filter((entry) => entry.seq > seq));
}

const shop = {
  "README.md": "# Shop\n",
  "prices.js": Array.from({ length: 200 }, (_, line) => `export const price${line + 1} = ${line + 1};\n`).join(""),
  "opencode.json": '{ "permission": "deny", this does not parse',
  "server.js": `
    const form = '<title>Shop</title><form action="/hello"><input name="who" value="nobody"><button>Greet</button></form>';
    require("node:http").createServer((request, response) => {
      console.log(request.url);
      const who = new URL(request.url, "http://shop").searchParams.get("who");
      response.setHeader("content-type", "text/html; charset=utf-8");
      response.end(who ? "<title>Greeting</title>Hello, " + who : form);
    }).listen(3000);`,
};

test("the agent works in sight, on a desktop that mends itself @long", async ({ deskhand }, info) => {
  test.setTimeout(900_000);
  const settings = { resolution: { width: 1440, height: 900 }, variables: [{ name: "GREETING", value: "it's $HOME" }] };
  const project = await deskhand.addProject({ upstream: deskhand.upstream(shop), settings });
  const task = await deskhand.startTask("$ node server.js &\n$ echo $GREETING; exit 3", { project });
  const screenshot = (name: string) => deskhand.cli(["task", "screenshot", task.id, info.outputPath(`${name}.png`)]);

  await test.step("it is ready only with Zed on the repository, at the project's resolution", async () => {
    await task.running();
    expect(await titleOf(task, ZED)).toContain("shop");
    expect(await task.sh("xdotool getdisplaygeometry")).toBe("1440 900\n");
  });

  await test.step("a server in the background does not hold the turn, and a failed command shows", async () => {
    await task.settled();
    expect(calls(await task.thread())).toMatchObject([
      { title: "node server.js &", status: "completed" },
      { status: "failed", output: "it's $HOME\n[exit code 3]\n" },
    ]);
    expect(await pane(task, "top")).toContain("$ echo $GREETING; exit 3\nit's $HOME\n");
  });

  await test.step("a redirect ends even a stubborn command, and leaves the server", async () => {
    await task.say("$ trap '' TERM; echo waiting; sleep 6000");
    await task.entry((entry) => entry.kind === "tool" && toolOutput(entry) === "waiting\n");
    const [edit] = await ask(task, ['@edit prices.js "price150 = 150" "price150 = 0"']);
    expect(edit).toMatchObject({ kind: "edit", diffs: [{ before: "price150 = 150", after: "price150 = 0" }] });
    expect(calls(await task.thread())[2]).toMatchObject({
      status: "interrupted",
      output: expect.stringContaining("waiting"),
    });
    expect(await task.sh("pgrep -cx sleep; curl -fsS localhost:3000/?who=again")).toMatch(/^0\n.*Hello, again$/);
  });

  await test.step("the edit opens in Zed, at its line", async () => {
    await expect.poll(() => titleOf(task, ZED), PATIENCE).toContain("prices.js");
    await screenshot("edit");
    // With nothing selected, Zed copies the cursor's line.
    const copy = `${find(ZED)} windowactivate --sync && xdotool key ctrl+c; timeout 5 xclip -o -selection clipboard || true`;
    await expect.poll(() => task.sh(copy), PATIENCE).toBe("export const price150 = 0;\n");
  });

  await test.step("huge output is cut, and control sequences do nothing", async () => {
    const [huge, sly] = await ask(task, ["$ seq 3000000", String.raw`$ printf '\033]0;owned\007\033[2Jcalm\0\n'`]);
    expect(huge?.output.length).toBeLessThanOrEqual(MAX_TOOL_OUTPUT);
    expect(huge?.output).toMatch(/(cut|truncated)[\s\S]*\n3000000\n$/);
    expect(sly?.output).toBe("calm\n");
    expect(await pane(task, "top")).toMatch(/3000000\n[\s\S]*\ncalm\n/);
  });

  await test.step("the agent asks, and goes on with the answer", async () => {
    await task.say("@ask Which colour?");
    await task.entry((entry) => entry.kind === "question" && entry.open && entry.text === "Which colour?");
    await task.say("Teal");
    await task.settled();
    expect(calls(await task.thread()).at(-1)).toMatchObject({
      status: "completed",
      output: expect.stringContaining("Teal"),
    });
  });

  await test.step("it drives the visible Firefox", async () => {
    expect(await titleOf(task, FIREFOX)).toBe("");
    const results = await ask(task, [
      '@tool browser_open {"url": "localhost:3000"}',
      "@tool browser_read {}",
      '@tool browser_type {"selector": "input", "text": "Zoë 日本語"}',
      '@tool browser_click {"selector": "text=Greet"}',
      "@tool browser_read {}",
      "@tool browser_screenshot {}",
    ]);
    await screenshot("browser");
    expect(results).toMatchObject(Array(6).fill({ status: "completed" }));
    expect(results[1]?.output).toMatch(/<button "Greet" \[ref=\w+\]>/);
    expect(results[4]?.output).toContain("Hello, Zoë 日本語");
    expect(await task.sh("xdotool getactivewindow getwindowname")).toContain("Greeting");
  });

  await test.step("nothing on the desktop has called out by itself", async () => {
    expect((await task.thread()).filter((entry) => entry.kind === "notice")).toEqual([]);
  });

  await test.step("killed windows are reopened, and the shell takes typing", async () => {
    const pids = () => task.sh([ZED, TERMINAL, FIREFOX].map((app) => `${find(app)} getwindowpid || true`).join("; "));
    const before = (await pids()).trim().split("\n");
    expect(before).toHaveLength(3);
    await task.sh(`kill -KILL ${before.join(" ")}`);
    const reopened = async () => (await pids()).split("\n").filter((pid) => pid && !before.includes(pid));
    await expect.poll(reopened, PATIENCE).toHaveLength(3);
    await expect.poll(() => titleOf(task, ZED), PATIENCE).toContain("shop");
    await task.sh(`${find(TERMINAL)} windowactivate --sync && xdotool type $'echo "$GREETING" $PWD\\n'`);
    await expect.poll(() => pane(task, "bottom"), PATIENCE).toContain("it's $HOME /home/agent/repos/shop");
  });

  await test.step("the agent's code cannot reach the link or the journal", async () => {
    const tries = "test -w /run/desk/link.sock || test -e /run/desk/worker.sock || test -r /home/desk || echo closed";
    expect(await task.sh(tries)).toBe("closed\n");
  });

  await test.step("after a hard kill, with stale X locks, the desktop and the conversation return", async () => {
    const conversation = () => task.sh("cat ~/.local/state/deskhand/agent/conversation.json");
    const before = await conversation();
    const said = (await task.thread()).filter((entry) => entry.kind === "reply").length;
    await deskhand.docker("kill", (await task.show()).sandbox.runtimeId ?? "");
    await task.until(({ sandbox }) => sandbox.attempt === 2 && sandbox.state === "running");
    expect(await titleOf(task, ZED)).toContain("shop");
    expect(await ask(task, ["$ echo back"])).toMatchObject([{ output: "back\n" }]);
    expect(await conversation()).toBe(before);
    expect((await task.thread()).filter((entry) => entry.kind === "reply")).toHaveLength(said + 1);
  });
});

test("an idle desktop draws nothing and uses next to no CPU, with Zed focused", { tag: "@long" }, async ({
  deskhand,
}) => {
  const task = await deskhand.startTask("$ true");
  await task.settled();
  await task.sh(`${find(ZED)} windowactivate --sync`);
  // In hundredths of a second, for every process but the agent program.
  const measure = `
    ticks() { cat /proc/[0-9]*/stat 2> /dev/null | awk '$2 != "(opencode)" { sum += $14 + $15 } END { print sum }'; }
    picture=$(xwd -root -silent | cksum); before=$(ticks); changes=0
    sleep 10; used=$(($(ticks) - before))
    for _ in 1 2 3 4 5; do sleep 0.3; [ "$picture" = "$(xwd -root -silent | cksum)" ] || changes=$((changes + 1)); done
    echo $used $changes`;
  await expect(async () => {
    const [used, changes] = (await task.sh(measure)).split(" ").map(Number);
    expect(changes).toBe(0);
    expect(used).toBeLessThanOrEqual(30);
  }).toPass(PATIENCE);
});

test("a renamed task has its new title on the desktop's panel @long", async ({ deskhand }, info) => {
  const task = await deskhand.startTask("@say Hello", { title: "Fix the totals" });
  await task.settled();
  const rename = (title: string) => deskhand.api.call(taskApi.update, { task: task.id, body: { title } });
  // Only the pixels: the header of a dump differs each time.
  const panel = () => task.sh("xwd -name tint2 -silent | tail -c 250000 | cksum");
  const before = await panel();

  await rename("Round the tax once");
  await expect.poll(panel).not.toBe(before);
  await deskhand.cli(["task", "screenshot", task.id, info.outputPath("renamed.png")]);
  await rename("Fix the totals");
  await expect.poll(panel).toBe(before);
});

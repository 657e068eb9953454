import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { pipeline } from "node:stream";
import { accessApi, taskApi } from "@deskhand/protocol";
import { expectAccessible } from "./testing/accessibility.ts";
import { findChromium } from "./testing/chromium.ts";
import { expect, test } from "./testing/fixtures.ts";
import { TestTask } from "./testing/task.ts";
import { changedCells, TaskPage } from "./testing/task-page.ts";

const BOOT = { timeout: 300_000 };
/** How the page asks whether a message arrived. */
const LOOK_UP = /\/message\?key=/;

test("a task made in the page is watched on its desktop and redirected by typing over it", async ({
  deskhand,
  page,
}) => {
  const view = new TaskPage(page);
  const upstream = deskhand.upstream();
  const poem = Array.from({ length: 30 }, (_, line) => `${line} ${"WORK IN PROGRESS ".repeat(4)}`).join("\n");
  await deskhand.signIn(page);

  await test.step("a wrong address is explained in place, and the right one makes a project", async () => {
    await page.getByRole("button", { name: "New project" }).click();
    await page.getByLabel("Git URL").fill(`${upstream.path}-missing`);
    await page.getByLabel("Name").fill("Shop");
    await page.getByRole("button", { name: "Create project" }).click();
    await expect(page.getByRole("dialog").getByRole("alert")).toContainText("missing");
    await expect(page.getByLabel("Name")).toHaveValue("Shop");
    await page.getByLabel("Git URL").fill(upstream.path);
    await page.getByRole("button", { name: "Create project" }).click();
    await expect(page.getByRole("heading", { level: 1, name: "Shop" })).toBeVisible();
  });

  await page.keyboard.press("c");
  const steps = [
    "Write a poem",
    "$ until [ -e /tmp/go ]; do sleep 0.1; done",
    `@write poem.txt ${JSON.stringify(poem)}`,
    "@hang",
  ];
  await page.getByLabel("What should the agent do?").fill(steps.join("\n"));
  await page.getByRole("switch", { name: "Plan first" }).uncheck();
  await page.getByRole("button", { name: "Start task" }).click();
  await page.waitForURL("**/tasks/*");
  const id = page.url().split("/").at(-1) ?? "";
  const task = new TestTask(deskhand, await deskhand.api.call(taskApi.show, { task: id }), upstream);
  await expect(view.desktop).toBeVisible(BOOT);
  const { sandbox } = await task.running();
  await expect(page.getByText("scripted model", { exact: true })).toBeVisible();

  await test.step("the picture changes when the agent edits a file", async () => {
    await task.runningCommand("/tmp/go");
    const before = await view.steadyPicture();
    await task.sh("touch /tmp/go");
    await expect(view.thread.getByText("+30")).toBeVisible(BOOT);
    // The terminal gains a line or two at most. Only the editor showing the poem changes this much.
    await expect.poll(async () => changedCells(before, await view.picture()), BOOT).toBeGreaterThan(1000);
  });

  await test.step("what is typed over the picture redirects the turn", async () => {
    expect((await task.show()).working).toBe(true);
    await view.desktop.click();
    await page.keyboard.type("$ echo 'é ");
    const input = await page.context().newCDPSession(page);
    await input.send("Input.imeSetComposition", { text: "にほんご", selectionStart: 4, selectionEnd: 4 });
    await input.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 229 });
    await page.keyboard.insertText("日本語");
    // Windows reports AltGr as Ctrl with Alt.
    await input.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "@", code: "KeyQ", modifiers: 3 });
    await input.send("Input.dispatchKeyEvent", { type: "char", text: "@" });
    await page.keyboard.type("🎉' > note.txt && git add -A && git commit -m Redirected");
    await page.keyboard.press("Enter");
    await expect(view.overDesktop).toHaveValue("");
    await expect(view.message("é 日本語@🎉")).toContainText("Delivered", BOOT);
    expect((await task.settled()).sandbox).toMatchObject({ runtimeId: sandbox.runtimeId, attempt: 1 });
    expect(task.pushed("note.txt")).toBe("é 日本語@🎉\n");
    expect(upstream.git("log", "-1", "--format=%s", task.branch)).toBe("Redirected");
  });

  await test.step("the thread and a draft are whole after a reload", async () => {
    await expect(view.entry("")).toHaveCount((await task.thread()).length);
    const streamed = await view.entry("").allTextContents();
    await view.composer.fill("Half a thought");
    await page.reload();
    await expect(view.entry("")).toHaveText(streamed);
    await expect(view.composer).toHaveValue("Half a thought");
  });

  await test.step("Not sent clears by itself if only the reply was lost, and stays if the message was", async () => {
    await page.route("**/messages", (route) => route.abort(), { times: 1 });
    await Promise.all([page.waitForResponse(LOOK_UP), view.say("@say Once")]);
    await expect(page.getByText("Not sent.")).toBeVisible();
    await page.route("**/messages", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    const lost = page.waitForEvent("requestfailed", (request) => request.url().endsWith("/messages"));
    await page.getByRole("button", { name: "Send again" }).click();
    await lost;
    await expect.poll(() => page.evaluate(() => Object.keys(localStorage).join())).not.toContain("outbox");
    await expect(page.getByText("Not sent.")).toBeHidden();
    await expect(view.message("@say Once")).toHaveCount(1);
  });

  await test.step("Maximize fills the window between its bar and the timeline, and no window's size reaches the desktop", async () => {
    await page.setViewportSize({ width: 1280, height: 800 });
    await page.getByRole("button", { name: "Maximize" }).click();
    const frame = page.getByRole("img", { name: "Live desktop" });
    await expect.poll(() => frame.boundingBox()).toEqual({ x: 0, y: 36, width: 1280, height: 720 });
    await expect.poll(async () => (await view.desktop.boundingBox())?.height).toBeCloseTo(720, 0);
    await page.screenshot({ path: test.info().outputPath("maximized.png") });
    await expect(view.desktop).toHaveAttribute("width", "1600");
    await expectAccessible(page);
    await page.setViewportSize({ width: 390, height: 844 });
    await expect(page.getByRole("button", { name: "Restore" })).toBeInViewport({ ratio: 1 });
    await page.screenshot({ path: test.info().outputPath("maximized-phone.png") });
    await page.keyboard.press("Escape");
    await expect(view.thread).toBeVisible();
  });
});

test("a person answers, queues, interrupts, and puts the task to sleep and wakes it @long", async ({
  deskhand,
  page,
}) => {
  const view = new TaskPage(page);
  const task = await deskhand.startTask('@tool ask_person {"question": "Which colour?", "options": ["Teal", "Plum"]}');
  await deskhand.signIn(page);
  await page.getByRole("main").getByRole("link", { name: task.created.title }).click();

  await test.step("questions are answered with a button, or by typing over the desktop", async () => {
    await view.thread.getByRole("button", { name: "Plum", exact: true }).click(BOOT);
    await task.entry(
      (entry) => entry.kind === "tool" && entry.tool.status === "completed" && entry.text.includes("Plum"),
    );
    await task.settled();
    await view.say("@ask Which size?");
    await expect(view.entry("The agent asks")).toContainText("Which size?", BOOT);
    await view.desktop.click();
    await expectAccessible(page);
    await page.keyboard.type("Enormous\n");
    await task.entry((entry) => entry.kind === "tool" && entry.text.includes("Enormous"));
    await task.settled();
  });

  await test.step("a queued message waits until the turn is interrupted", async () => {
    await view.say("$ sleep 600");
    await task.runningCommand("sleep 600");
    await view.composer.fill("$ echo later > queued.txt");
    await page.getByRole("button", { name: "Queue", exact: true }).click();
    await expect(view.message("echo later")).toContainText("Queued");
    await page.getByRole("button", { name: "Interrupt", exact: true }).click();
    await expect(view.thread.getByRole("button", { name: "sleep 600" })).toContainText("Interrupted", BOOT);
    await expect(view.message("echo later")).toContainText("Delivered", BOOT);
    await task.settled();
    expect(await task.sh("cat queued.txt")).toBe("later\n");
  });

  await test.step("a message whose reply was lost is kept, and sending it again adds nothing", async () => {
    await page.route("**/messages", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await page.route(LOOK_UP, (route) => route.abort());
    await view.say("$ echo once >> count.txt");
    await expect(page.getByText("Not sent.")).toBeVisible();
    await page.reload();
    await page.getByRole("button", { name: "Send again" }).click();
    await expect(page.getByRole("button", { name: "Send", exact: true }).locator(".animate-spin")).toHaveCount(0);
    await expect(page.getByText("Not sent.")).toBeHidden();
    await view.say('@say <img src="/x.png"> ![y](/y.png) **bold**');
    await expect(view.thread.locator("strong")).toHaveText("bold", BOOT);
    await expect(view.message("echo once")).toHaveCount(1);
    await expect(view.thread.locator("img")).toHaveCount(0);
    await task.settled();
  });

  await test.step("asleep, it shows its last frame dimmed, and a click wakes it", async () => {
    await page.getByRole("button", { name: "Sleep", exact: true }).click();
    const frame = page.getByRole("img", { name: "The desktop's last frame" });
    await expect(frame).toHaveJSProperty("naturalWidth", 1600, BOOT);
    await expect(frame).toHaveCSS("opacity", "0.35");
    await expectAccessible(page);
    const { x = 0, y = 0 } = (await frame.boundingBox()) ?? {};
    await page.mouse.click(x + 30, y + 30);
    await expect(view.desktop).toBeVisible(BOOT);
    expect(await task.sh("cat queued.txt")).toBe("later\n");
  });

  await test.step("it is deleted only after a confirmation", async () => {
    await page.getByRole("button", { name: "More actions" }).click();
    await page.getByRole("menuitem", { name: "Delete" }).click();
    await expectAccessible(page);
    await page.getByRole("button", { name: "Delete task" }).click();
    await page.waitForURL("**/projects/*", BOOT);
    await expect(task.show()).rejects.toMatchObject({ status: 404 });
  });
});

test("a long thread is paged upwards, and the page holds a bounded part of it @long", async ({ deskhand, page }) => {
  const view = new TaskPage(page);
  const task = await deskhand.startTask("Note 1", { start: false });
  for (let note = 2; note < 320; note++) await task.say(`Note ${note}`, "queue");
  await task.say(`The last note ${"is long ".repeat(100_000)}`, "queue");
  await deskhand.signIn(page);
  await page.goto(`${deskhand.url}/tasks/${task.id}`);
  const showAll = view.entry("The last note").getByRole("button", { name: "Show all 800,014 characters" });
  await expect(showAll).toBeInViewport();

  await expect(async () => {
    await view.thread.press("Home");
    await expect(view.entry(/Note 1$/)).toBeInViewport({ timeout: 500 });
  }).toPass(BOOT);
  await expect(view.entry("")).toHaveCount(300);
  await page.getByRole("button", { name: "Jump to latest" }).click();
  await expect(showAll).toBeInViewport();
  await task.say("One more", "queue");
  await expect(view.entry("One more")).toBeInViewport();
});

test("a first run leads to the demo, and the page rides out a restart of the server @long", async ({
  startServer,
  page,
}) => {
  test.slow();
  const view = new TaskPage(page);
  const server = await startServer();
  await page.goto(server.url);
  await expect(page.getByText("deskhand login")).toBeVisible();
  await expectAccessible(page);

  await server.signIn(page);
  await expect(page.getByRole("heading", { name: "Welcome to Deskhand" })).toBeVisible();
  await expectAccessible(page);

  await test.step("an address with no model behind it is explained, and what was typed is kept", async () => {
    await page.getByRole("button", { name: "Connect a model" }).click();
    await page.getByRole("radio", { name: "OpenAI-compatible" }).click();
    await page.getByLabel("Address").fill(`${server.url}/api/none`);
    await page.getByRole("button", { name: "Check and connect" }).click();
    await expect(page.getByRole("dialog").getByRole("alert")).toBeVisible();
    await expect(page.getByLabel("Address")).toHaveValue(`${server.url}/api/none`);
    await expectAccessible(page);
    await page.keyboard.press("Escape");
  });

  await page.getByRole("button", { name: "Try the demo" }).click();
  await expect(view.desktop).toBeVisible(BOOT);
  await expect(view.thread.getByRole("heading", { name: "The test passes now" })).toBeVisible(BOOT);
  await expect(page.getByRole("link", { name: "Review the changes" })).toBeVisible(BOOT);

  await test.step("the stream and the thread come back by themselves", async () => {
    await server.stop();
    await expect(page.getByText("Connection lost.")).toBeVisible();
    await expect(page.getByText("Reconnecting to the desktop")).toBeVisible();
    await view.say("@say Back again");
    await expect(page.getByText("The server is not answering")).toBeVisible();
    await server.start();
    await expect(page.getByText("Connection lost.")).toBeHidden(BOOT);
    await page.getByRole("button", { name: "Send again" }).click();
    await expect(view.entry(/^Back again$/)).toBeVisible(BOOT);
    await expect(view.desktop).toBeVisible(BOOT);
  });

  await test.step("every page is accessible, and fits a phone", async () => {
    const [{ id, projectId }] = await server.api.call(taskApi.list, {});
    const sections = ["general", "repositories", "agent", "workflow", "sandbox", "network", "yaml"];
    const task = ["", "/plan", "/changes"].map((tab) => `/tasks/${id}${tab}`);
    const project = ["", ...sections.map((section) => `/settings/${section}`)].map(
      (rest) => `/projects/${projectId}${rest}`,
    );
    for (const path of [...task, ...project, "/nowhere", "/settings", "/"]) {
      await page.setViewportSize({ width: 1440, height: 900 });
      await page.goto(server.url + path);
      await expect(page.getByRole("heading", { level: 1 }).first()).toBeVisible();
      await expectAccessible(page);
      await page.setViewportSize({ width: 375, height: 740 });
      await expect.poll(() => page.getByRole("main").evaluate((main) => main.scrollWidth), path).toBe(375);
    }
  });

  await test.step("the keyboard reaches any page, and signing out locks them", async () => {
    await page.keyboard.press("Control+k");
    await expectAccessible(page);
    await page.keyboard.type("lost cent\n");
    await expect(page.getByRole("heading", { level: 1, name: "Fix the lost cent" })).toBeVisible();
    await page.keyboard.type("gs");
    await page.getByRole("button", { name: "Sign out" }).click();
    await expect(page.getByText("deskhand login")).toBeVisible();
  });
});

test("on plain HTTP, through a forwarded port, the desktop streams and typing arrives @long", async ({
  startServer,
  playwright,
}) => {
  const server = await startServer({ DESKHAND_URL: "http://deskhand.test" });
  const task = await server.startTask("@say Ready");
  const forwarder = createServer((near) =>
    pipeline(near, connect(Number(server.env.DESKHAND_PORT), "127.0.0.1"), near, () => {}),
  );
  await once(forwarder.listen(0, "127.0.0.1"), "listening");
  // A browser trusts loopback as it does HTTPS, unless it is reached by another name.
  const { executablePath, args } = findChromium();
  const browser = await playwright.chromium.launch({
    executablePath,
    args: [...args, "--no-proxy-server", "--host-resolver-rules=MAP deskhand.test 127.0.0.1"],
  });
  try {
    const page = await browser.newPage();
    const view = new TaskPage(page);
    const link = new URL((await server.api.call(accessApi.link, {})).url);
    link.port = String((forwarder.address() as AddressInfo).port);
    await page.goto(link.href);
    await page.getByRole("main").getByRole("link", { name: task.created.title }).click();
    expect(await page.evaluate("isSecureContext")).toBe(false);
    await expect(view.entry(/^Ready$/)).toBeVisible(BOOT);
    await view.desktop.click(BOOT);
    await page.keyboard.type("@say Heard\n");
    await expect(view.entry(/^Heard$/)).toBeVisible(BOOT);
  } finally {
    await browser.close();
    forwarder.close();
  }
});

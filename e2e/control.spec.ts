import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { pipeline } from "node:stream";
import { accessApi, sockets } from "@deskhand/protocol";
import type { Page } from "@playwright/test";
import { expectAccessible } from "./testing/accessibility.ts";
import { findChromium } from "./testing/chromium.ts";
import { expect, test } from "./testing/fixtures.ts";
import { openSocket, RawViewer } from "./testing/raw-viewer.ts";
import type { TestServer } from "./testing/server.ts";
import type { TestTask } from "./testing/task.ts";
import { TaskPage } from "./testing/task-page.ts";

const SOON = { timeout: 60_000 };
const SHELL = { x: 1300, y: 900 };
const TEXT = "é日本語🎉";
const CLIPBOARD = "timeout 5 xclip -o -selection clipboard || true";

const ZED_TITLE = "xdotool search --onlyvisible --class dev.zed.Zed getwindowname";

const contents = (task: TestTask, file: string) => expect.poll(() => task.sh(`cat ${file} || true`), SOON);
const control = (page: Page) => page.getByRole("switch", { name: /Take (control|over)/ });

async function takeControl(page: Page): Promise<void> {
  await control(page).click(SOON);
  await expect(page.getByRole("textbox", { name: /Keyboard of the desktop/ })).toBeFocused(SOON);
}

async function clickShell(page: Page): Promise<void> {
  const { desktop } = new TaskPage(page);
  const scale = ((await desktop.boundingBox())?.width ?? 0) / 1600;
  await desktop.click({ position: { x: SHELL.x * scale, y: SHELL.y * scale } });
}

/** A forwarded port that, like many proxies, closes a connection that has been quiet for a minute. */
async function forward(server: TestServer) {
  const open = new Set<Socket>();
  const forwarder = createServer((near) => {
    open.add(near.setTimeout(60_000, () => near.destroy()));
    pipeline(near, connect(Number(server.env.DESKHAND_PORT), "127.0.0.1"), near, () => open.delete(near));
  }).unref();
  await once(forwarder.listen(0, "127.0.0.1"), "listening");
  const link = new URL((await server.api.call(accessApi.link, {})).url);
  link.port = String((forwarder.address() as AddressInfo).port);
  return { link, cut: () => [...open].map((socket) => socket.destroy()) };
}

test("only the holder of control reaches the desktop, and a slow viewer costs the others nothing", async ({
  startServer,
}) => {
  const deskhand = await startServer({ DESKHAND_SILENCE_SECONDS: "3" });
  const task = await deskhand.startTask("@say Ready");
  await task.settled();
  const state = () => task.sh(`xdotool getmouselocation getdisplaygeometry; ${CLIPBOARD}`);
  const viewer = await RawViewer.connect(task);
  async function meddle(name: string, x: number): Promise<void> {
    viewer.click(x, SHELL.y);
    viewer.type(`echo ${name} >> typed\n`);
    viewer.paste(`pasted by ${name}`);
    viewer.resize(800, 600);
    await viewer.roundTrip();
  }

  await task.sh(`xdotool mousemove ${SHELL.x} ${SHELL.y} click 1`);
  const before = await state();
  const first = openSocket(task, sockets.control);
  const { key } = JSON.parse(String((await once(first, "message"))[0]));
  await meddle("watcher", 1310);
  viewer.set({ key: "a guess" });
  await meddle("guesser", 1320);
  expect(await state()).toBe(before);

  viewer.set({ key });
  await meddle("holder", 1330);
  await contents(task, "typed").toBe("holder\n");
  const held = await state();
  expect(held).toMatch(/x:1330 .*\n1600 1000\npasted by holder/);

  await test.step("Zed does not follow the agent meanwhile", async () => {
    await task.say('@write unfollowed.txt "by the agent"');
    await contents(task, "unfollowed.txt").toBe("by the agent");
    await task.settled();
    expect(await task.sh(ZED_TITLE)).not.toContain("unfollowed");
  });

  await test.step("a second must take over, and its pause ends with its connection", async () => {
    expect(String((await once(openSocket(task, sockets.control), "close"))[1])).toContain("Someone else has control");
    const second = openSocket(task, sockets.control, "?takeOver");
    const [[, reason]] = await Promise.all([once(first, "close"), once(second, "message")]);
    expect(String(reason)).toBe("Someone else took control.");
    await meddle("former", 1340);
    expect(await state()).toBe(held);

    const told = await task.entry(({ text }) => text.includes("took control"));
    expect(told.text).toContain("shop/typed");
    expect(told.text).not.toContain("unfollowed");
    await task.settled();

    await task.say('$ until [ -e /tmp/go ]; do date; sleep 0.2; done\n@write followed.txt "awake"');
    await task.runningCommand("/tmp/go");
    second.send(JSON.stringify({ paused: true }));
    await task.until(({ control }) => control?.paused === true);
    const { length } = await task.thread();
    // Longer than the agent may be silent.
    await task.sh("touch /tmp/go; sleep 4; [ ! -e followed.txt ]");
    expect(await task.thread()).toHaveLength(length);
    second.terminate();
    await contents(task, "followed.txt").toBe("awake");
    await expect.poll(() => task.sh(ZED_TITLE), SOON).toMatch(/\bfollowed/);
  });

  await test.step("a viewer that reads nothing", async () => {
    const residentMb = () =>
      Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${deskhand.pid}/status`, "utf8"))?.[1]) / 1024;
    const slow = await RawViewer.connect(task);
    slow.socket.pause();
    const start = residentMb();
    // 40 whole raw frames would be 256 MB.
    for (let frame = 0; frame < 40; frame++) {
      slow.requestPixels(1600, 1000);
      await viewer.roundTrip();
    }
    expect(residentMb() - start).toBeLessThan(64);
    slow.socket.terminate();
  });
  viewer.socket.close();
});

test("a person takes control and uses the terminal, in the page @long", async ({ startServer, playwright }, info) => {
  const server = await startServer({ DESKHAND_URL: "http://deskhand.test" });
  const task = await server.startTask("$ until [ -e /tmp/go ]; do sleep 0.05; done\n@say Went on");
  const { executablePath, args } = findChromium();
  const browser = await playwright.chromium.launch({
    executablePath,
    args: [...args, "--no-proxy-server", "--host-resolver-rules=MAP deskhand.test 127.0.0.1"],
  });
  try {
    const context = await browser.newContext({
      viewport: { width: 1440, height: 900 },
      permissions: ["clipboard-read", "clipboard-write"],
    });
    const page = await context.newPage();
    const local = await forward(server);
    local.link.hostname = "127.0.0.1";
    const address = `${local.link.origin}/tasks/${task.id}`;
    await page.goto(local.link.href);
    await page.goto(address);
    const view = new TaskPage(page);
    await task.runningCommand("/tmp/go");
    await takeControl(page);

    await test.step("the agent is paused, command and all", async () => {
      await page.getByRole("switch", { name: "Pause the agent" }).click();
      await task.until(({ control }) => control?.paused === true);
      await task.sh("touch /tmp/go");
      expect(await task.sh("ps -o stat=,args= -e | grep ^T")).toMatch(/opencode.*until/s);
    });

    await test.step("typed, composed, AltGr and pasted text arrives as it is", async () => {
      const devtools = await context.newCDPSession(page);
      await clickShell(page);
      await page.keyboard.type("cat > Notes.txt\n");
      await devtools.send("Input.imeSetComposition", { text: "にほんご", selectionStart: 4, selectionEnd: 4 });
      await devtools.send("Input.insertText", { text: TEXT });
      // As Windows reports it, which the browser's own test input cannot.
      const altGr = { key: "@", code: "KeyQ", ctrlKey: true, altKey: true, modifierAltGraph: true, cancelable: true };
      await page.evaluate((init) => {
        if (document.activeElement?.dispatchEvent(new KeyboardEvent("keydown", init)))
          document.execCommand("insertText", false, init.key);
      }, altGr);
      await page.keyboard.press("Enter");
      await page.evaluate((text) => navigator.clipboard.writeText(`${text}\n`), TEXT);
      await page.keyboard.press("Control+Shift+V");
      await contents(task, "Notes.txt").toBe(`${TEXT}@\n${TEXT}\n`);
      await page.keyboard.press("Control+d");
      await task.sh(`printf 'copied ${TEXT}' | xclip -selection clipboard`);
      await expect.poll(() => page.evaluate(() => navigator.clipboard.readText()), SOON).toBe(`copied ${TEXT}`);
      await page.screenshot({ path: info.outputPath("control.png") });
      await expectAccessible(page);
    });

    await test.step("keys stay with the desktop after a click on the page", async () => {
      // On the page, a space would press the button again, "2" would leave the tab and "f" would maximize.
      const type = (word: string) => page.keyboard.type(` echo 2 f ${word} >> /tmp/keys\n`);
      await page.getByRole("button", { name: "Maximize" }).click();
      await expect(page.getByRole("button", { name: "Restore" })).toBeVisible();
      await type("maximize");
      await page.getByRole("button", { name: "Restore" }).click();
      for (const paused of [false, true]) {
        await page.getByRole("switch", { name: "Pause the agent" }).click();
        await expect(page.getByRole("switch", { name: "Pause the agent" })).toBeChecked({ checked: paused });
      }
      await type("pause");
      await page.getByRole("button", { name: "Clipboard" }).click();
      await page.getByRole("dialog").getByRole("button", { name: "Close" }).click();
      await expect(page.getByRole("dialog")).toBeHidden();
      await type("clipboard");
      await page.getByRole("heading", { name: "Thread" }).click();
      await type("heading");
      await contents(task, "/tmp/keys").toBe("2 f maximize\n2 f pause\n2 f clipboard\n2 f heading\n");
      expect((await task.show()).control).toMatchObject({ paused: true });
    });

    await test.step("on release the agent goes on, and is told what changed", async () => {
      expect((await task.show()).working).toBe(true);
      await page.keyboard.press("Shift+Escape");
      await expect(view.entry(/^Went on$/)).toBeVisible(SOON);
      await expect(view.entry('"/home/agent/repos/shop/Notes.txt" (added)')).toBeVisible(SOON);
    });

    await test.step("on plain HTTP, in a smaller window, another takes over", async () => {
      await takeControl(page);
      const other = await browser.newPage({ viewport: { width: 1100, height: 700 } });
      const { link } = await forward(server);
      await other.goto(link.href);
      await other.goto(`${link.origin}/tasks/${task.id}`);
      await expect(other.getByText("Someone has control")).toBeVisible(SOON);
      await takeControl(other);
      await expect(page.getByText("Someone else took control.")).toBeVisible(SOON);
      await other.getByRole("button", { name: "Clipboard" }).click();
      await expect(other.getByText("came over plain HTTP")).toBeVisible();
      await other.getByRole("textbox", { name: "Clipboard text" }).fill(`sent ${TEXT}`);
      await other.screenshot({ path: info.outputPath("clipboard.png") });
      await other.getByRole("button", { name: "Send to the desktop" }).click();
      await expect.poll(() => task.sh(CLIPBOARD), SOON).toBe(`sent ${TEXT}`);
      expect(await task.sh("xdotool getdisplaygeometry")).toBe("1600 1000\n");
      await other.close();
      await expect(page.getByText("Someone has control")).toBeHidden(SOON);
    });

    await test.step("a dropped stream comes back by itself", async () => {
      const again = page.waitForEvent("websocket", (socket) => socket.url().endsWith("/screen"));
      local.cut();
      await again;
      await expect(view.desktop).toBeVisible(SOON);
    });

    await test.step("the terminal keeps up with a flood, follows its size and survives a reload", async () => {
      const terminal = page.getByRole("region", { name: "Terminal" });
      const ready = () => expect(terminal).toContainText("This shell keeps running", SOON);
      await page.getByRole("link", { name: "Terminal" }).click();
      await ready();
      await page.keyboard.type("kept=$((6*7)); seq 200000; tput cols > /tmp/columns; echo end-$kept\n");
      await expect(terminal).toContainText("end-42", SOON);
      await page.setViewportSize({ width: 1200, height: 800 });
      await page.reload();
      await ready();
      await expect(terminal).toContainText("end-42");
      await page.keyboard.insertText(
        `clear; ls; [ $(tput cols) -lt $(cat /tmp/columns) ] && echo narrower$kept ${TEXT}`,
      );
      await page.keyboard.press("Enter");
      await terminal.getByText("narrower42").dblclick({ position: { x: 10, y: 5 }, force: true, ...SOON });
      await page.screenshot({ path: info.outputPath("terminal.png") });
      await page.keyboard.press("Control+c");
      await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe("narrower42");
      await expectAccessible(page);
    });

    await test.step("a tile changes pace on one connection, and a hidden tab closes it for good", async () => {
      await page.setViewportSize({ width: 700, height: 600 });
      const opened = page.waitForEvent("websocket", (socket) => socket.url().endsWith("/screen"));
      await page.goto(`${local.link.origin}/wall?panels=${task.id}`);
      const socket = await opened;
      const paced = (pace: string) => socket.waitForEvent("framesent", ({ payload }) => payload.includes(`"${pace}"`));
      const margin = async () => (await view.picture())[50]?.[0];
      async function keepsUp(): Promise<void> {
        await task.sh("hsetroot -solid '#ffffff'");
        await expect.poll(margin, SOON).toBeGreaterThan(120);
        await task.sh("hsetroot -solid '#000000'");
        await expect.poll(margin, SOON).toBeLessThan(60);
      }
      await expect(view.desktop).toBeVisible(SOON);
      await keepsUp();
      await Promise.all([paced("full"), view.desktop.click()]);
      await keepsUp();
      await Promise.all([paced("tile"), page.evaluate("document.activeElement.blur()")]);
      await keepsUp();
      await Promise.all([
        socket.waitForEvent("close"),
        page.evaluate(`Object.defineProperty(document, "hidden", { value: true });
          document.dispatchEvent(new Event("visibilitychange"))`),
      ]);
      // Longer than a dropped stream waits to reconnect.
      await expect(page.waitForEvent("websocket", { timeout: 3000 })).rejects.toThrow("Timeout");
    });

    await test.step("more than six tabs all stream", async () => {
      for (let tabs = 0; tabs < 7; tabs++) {
        const tab = await context.newPage();
        await tab.goto(address);
        await expect(new TaskPage(tab).desktop).toBeVisible(SOON);
      }
    });
  } finally {
    await browser.close();
  }
});

test("pings keep a still stream open through a proxy that closes idle sockets", { tag: "@long" }, async ({
  deskhand,
}) => {
  const task = await deskhand.startTask("@say Ready");
  await task.settled();
  const { link } = await forward(deskhand);
  const viewer = await RawViewer.connect(task, link.origin);
  const closed = once(viewer.socket, "close").then(() => "closed");
  // Four of them span more than the proxy's minute.
  for (let pings = 0; pings < 4; pings++)
    expect(await Promise.race([once(viewer.socket, "ping"), closed])).not.toBe("closed");
  await viewer.roundTrip();
  viewer.socket.close();
});

import { readFileSync } from "node:fs";
import { recordingApi, shareApi } from "@deskhand/protocol";
import { faults } from "./testing/faults.ts";
import { expect, test } from "./testing/fixtures.ts";
import { expectWellLaidOut, WINDOWS } from "./testing/layout.ts";
import { TaskPage } from "./testing/task-page.ts";
import { TimelinePage } from "./testing/timeline-page.ts";

/** The pause lets a test look at the second before the word. */
const printing = (word, then = "") => `@slow 3 One moment.\n$ echo ${word}${then}\n@slow 1 I printed ${word}.`;
const recorded = async (server) => ({
  project: await server.addProject({ settings: { record: true } }),
  title: "Words",
});

async function destroySandbox(task) {
  await task.until(({ settled, recording }) => settled && !recording);
  await task.act("stop");
  return (await task.until(({ settled, sandbox }) => settled && sandbox.state === "stopped")).sandbox;
}

/** Each word's command and reply lead to a frame that has it and no later word. A second before the command, it is not there. */
async function expectWordsAtTheirMoments(page, task, words) {
  const [view, timeline] = [new TaskPage(page), new TimelinePage(page)];
  const thread = await task.thread();
  for (const [index, word] of words.entries()) {
    const own = thread.filter(({ kind, text }) => kind !== "message" && text.includes(word));
    expect(own.map(({ kind }) => kind)).toEqual(expect.arrayContaining(["tool", "reply"]));
    await page.goto(`${task.server.url}/tasks/${task.id}?at=${Date.parse(own[0].createdAt) - 1000}`);
    expect(await timeline.terminalText()).not.toContain(word);
    for (const { seq, createdAt } of own) {
      await view.thread.locator(`[data-seq="${seq}"]`).click({ position: { x: 60, y: 10 } });
      await expect(timeline.current).toHaveAttribute("data-seq", String(seq));
      expect(await timeline.time()).toBe(Date.parse(createdAt));
      const text = await timeline.terminalText();
      expect(text).toContain(word);
      for (const later of words.slice(index + 1)) expect(text).not.toContain(later);
    }
  }
}

test("with the sandbox gone, the timeline shows each entry's moment", { tag: "@long" }, async ({ deskhand, page }) => {
  const [view, timeline] = [new TaskPage(page), new TimelinePage(page)];
  const words = ["APRICOT", "BANANA", "CHERRY"];
  const task = await deskhand.startTask(printing(words[0]), await recorded(deskhand));
  await deskhand.signIn(page);
  const address = `${deskhand.url}/tasks/${task.id}`;
  await page.goto(address);

  await test.step("the page says when it records, and the past can be seen meanwhile", async () => {
    await task.settled();
    await task.say(`${printing(words[1])}\n$ until [ -e ~/go ]; do sleep 0.2; done; false`);
    await task.runningCommand("until");
    await expect(page.getByRole("status").filter({ hasText: /^Recording$/ })).toBeVisible();
    await view.entry("echo APRICOT").getByRole("button", { name: /^echo/ }).click();
    expect(await timeline.terminalText()).toContain("APRICOT");
    await page.getByRole("button", { name: "Maximize" }).click();
    await expect(page.getByRole("button", { name: "Restore" })).toBeVisible();
    await expect(page.getByRole("switch", { name: "Take control" })).toBeHidden();
    await page.getByRole("button", { name: "Restore" }).click();
    await page.getByRole("button", { name: "Back to live" }).click();
    await expect(timeline.picture).toBeHidden();
    await expect(timeline.bar).toBeFocused();
    await page.getByRole("switch", { name: "Take control" }).click();
    await expect(page.getByRole("status").filter({ hasText: "Recording paused" })).toBeVisible();
    const pausedAt = Date.now();
    await task.sh("sleep 5");
    await page.getByRole("switch", { name: "Take control" }).click();
    await task.until(({ recording }) => recording === "recording");
    await page.goto(`${address}?at=${pausedAt + 2500}`);
    await expect(page.getByText("Recording was paused while a person had control.")).toBeVisible();
    await task.sh("touch ~/go");
    await task.settled();
    await task.say(`@write a.txt "a"\n@slow 1 Next.\n$ git add . && git commit -qm "Add a"\n${printing(words[2])}`);
  });

  const stopped = await destroySandbox(task);
  await test.step("each entry leads to its word", () => expectWordsAtTheirMoments(page, task, words));

  await test.step("a moment's address opens the same moment", async () => {
    await page.reload();
    await expect(timeline.current).toContainText("I printed CHERRY");
    expect(await timeline.terminalText()).toContain("CHERRY");
    await expectWellLaidOut(page, "timeline", { axe: true });
    await expect(timeline.current).toBeInViewport();
  });

  await test.step("marks have thumbnails", async () => {
    for (const kind of ["message", "command", "edit", "failure"])
      await expect(timeline.marks(kind).first()).toBeVisible();
    await timeline.marks("commit").hover();
    const card = page.getByRole("tooltip");
    await expect(card).toContainText("Add a");
    await expect(card).toHaveAttribute("aria-busy", "false");
    const shades = (canvas) =>
      new Set(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data).size;
    expect(await card.locator("canvas").evaluate(shades)).toBeGreaterThan(30);
    await page.screenshot({ path: test.info().outputPath("hover.png") });
  });

  await test.step("a drag moves the picture, the thread and the latest action", async () => {
    await page.keyboard.press("Escape");
    await expect(timeline.bar).toHaveAttribute("aria-valuetext", "Now");
    await page.mouse.move(...(await timeline.point(0.999)));
    await page.mouse.down();
    const first = await timeline.marks("command").first().boundingBox();
    await page.mouse.move(first.x + 4, first.y, { steps: 10 });
    await expect(page.getByText(/^Turn 1 · /).locator("..")).toContainText("echo APRICOT");
    await expect(timeline.current).toContainText("APRICOT");
    await expect(timeline.current).toBeInViewport();
    expect(await timeline.terminalText()).not.toContain("BANANA");
    await page.mouse.up();
    await expect(page).toHaveURL(`${address}?at=${await timeline.time()}`);
  });

  await test.step("the keyboard steps, jumps between marks, and plays to the end at 16 times", async () => {
    await timeline.bar.press("Home");
    const start = await timeline.time();
    await timeline.bar.press("ArrowRight");
    await expect.poll(() => timeline.time()).toBe(start + 1000);
    await page.keyboard.press("l");
    await expect(timeline.current).toContainText("echo APRICOT");
    await page.keyboard.press("k");
    await expect(timeline.current).toContainText("BANANA");
    for (const key of ["k", ">", ">", ">", ">"]) await page.keyboard.press(key);
    await expect(page.getByRole("button", { name: "Speed: 16×" })).toBeVisible();
    await page.getByRole("button", { name: "Play" }).click();
    await expect(timeline.bar).toHaveAttribute("aria-valuetext", "Now");
    await expect(page).toHaveURL(address);
  });

  await test.step("a finger drags it on a phone", async () => {
    await page.setViewportSize(WINDOWS.phone);
    const device = await page.context().newCDPSession(page);
    for (const [type, share] of [["touchStart", 0.95], ["touchMove", 0.5], ["touchMove", 0.05], ["touchEnd"]]) {
      const [x, y] = await timeline.point(share ?? 0);
      await device.send("Input.dispatchTouchEvent", { type, touchPoints: share ? [{ x, y }] : [] });
    }
    await expect(timeline.bar).toHaveAttribute("aria-valuetext", /^Turn 1/);
    await expect(timeline.current).toBeInViewport();
    await page.setViewportSize(WINDOWS.laptop);
  });

  await test.step("a turn downloads as an MP4", async () => {
    await page.getByRole("button", { name: "Download or delete the recording" }).click();
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("menuitem", { name: "Download turn 1 as MP4" }).click(),
    ]);
    expect(download.suggestedFilename()).toMatch(/-turn-1\.mp4$/);
    expect(readFileSync(await download.path()).toString("latin1", 4, 8)).toBe("ftyp");
  });
  expect((await task.show()).sandbox, "The sandbox was never woken").toEqual(stopped);

  await test.step("a view-only link has no timeline, and a deleted recording says so", async () => {
    await page.goto((await deskhand.api.call(shareApi.create, { task: task.id, body: {} })).url);
    await expect(view.thread).toContainText("I printed CHERRY");
    await expect(timeline.bar.or(view.thread.getByRole("link", { name: /^Go to/ }))).toHaveCount(0);
    await page.goto(address);
    await page.getByRole("button", { name: "Download or delete the recording" }).click();
    await page.getByRole("menuitem", { name: "Delete the recording…" }).click();
    await page.getByRole("button", { name: "Delete recording" }).click();
    await expect(page.getByText("The recording was deleted.")).toBeVisible();
  });
});

test("the timeline outlasts a kill of the server and of the container in mid-turn", { tag: "@long" }, async ({
  startServer,
  page,
}) => {
  const server = await startServer({ DESKHAND_RESTART_DELAYS: "1,1,1" });
  const timeline = new TimelinePage(page);
  const waiting = "; until [ -e ~/go ]; do sleep 0.2; done; echo NOLEM | rev";
  const task = await server.startTask(printing("APRICOT", waiting), await recorded(server));
  const killedAt = {};

  await test.step("the server is away while a word is printed", async () => {
    await task.runningCommand("APRICOT");
    const { runtimeId } = (await task.show()).sandbox;
    await server.stop("SIGKILL");
    await server.docker("exec", "-u", "agent", runtimeId, "sh", "-c", "sleep 3; touch /home/agent/go; sleep 5");
    killedAt.server = Date.now();
    await server.start();
    await task.settled();
  });

  await test.step("the container dies in a command, which is then run again", async () => {
    await task.say(printing("BANANA", "; test -e ~/once || { touch ~/once; sleep 600; }"));
    await task.runningCommand("BANANA");
    await task.sh("sleep 6");
    await faults.container.strike(task, (await task.show()).sandbox.runtimeId);
    killedAt.container = Date.now();
    await task.entry(({ kind, text }) => kind === "reply" && text.includes("BANANA"));
    await task.settled();
    await task.say(printing("CHERRY"));
  });

  await destroySandbox(task);
  await server.signIn(page);
  await expectWordsAtTheirMoments(page, task, ["APRICOT", "BANANA", "CHERRY"]);
  await expect(timeline.marks("restart")).toHaveCount(1);
  await page.goto(`${server.url}/tasks/${task.id}?at=${killedAt.server - 1000}`);
  expect(await timeline.terminalText()).toContain("MELON");

  const query = { to: new Date(killedAt.container).toISOString(), limit: 1 };
  const [last] = (await server.api.call(recordingApi.segments, { task: task.id, query })).segments;
  const lostMs = killedAt.container - Date.parse(last.startedAt) - last.durationMs;
  expect(lostMs, "Less than the shortest whole segment is missing").toBeLessThan(30_000);
});

test("the summary shows the last use of the browser, and a project that does not record says so", {
  tag: "@long",
}, async ({ deskhand, page }) => {
  const steps =
    '@write a.txt "a"\n$ git add . && git commit -qm "Add a"\n@tool browser_open {"url": "about:blank"}\n@slow 2 Seen.';
  const task = await deskhand.startTask(steps, await recorded(deskhand));
  await destroySandbox(task);
  await deskhand.signIn(page);
  await page.goto(`${deskhand.url}/tasks/${task.id}/summary`);
  const clip = page.getByLabel("The agent's last use of the browser");
  await expect(clip).toHaveJSProperty("videoWidth", 1600);
  await expectWellLaidOut(page, "clip", { axe: true });
  await page.getByRole("link", { name: "Open it in the timeline" }).click();
  await expect(new TimelinePage(page).picture.locator("video:visible")).toHaveCount(1);

  const project = await deskhand.addProject({ settings: { record: false } });
  const unrecorded = await deskhand.startTask("Later", { project, start: false });
  await page.goto(`${deskhand.url}/tasks/${unrecorded.id}`);
  await expect(page.getByText("its project does not record")).toBeVisible();
});

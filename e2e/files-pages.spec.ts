import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileApi, projectApi, scopes, taskApi } from "@deskhand/protocol";
import type { Locator, Page } from "@playwright/test";
import { expectAccessible } from "./testing/accessibility.ts";
import { type Contents, FilesPage } from "./testing/files-page.ts";
import { expect, test } from "./testing/fixtures.ts";
import type { TestServer } from "./testing/server.ts";
import { TestTask } from "./testing/task.ts";
import { TaskPage } from "./testing/task-page.ts";

/** Stored files need no sandbox, so the task stays in the backlog. */
async function openBacklogTask(deskhand: TestServer, page: Page) {
  const task = await deskhand.startTask("Tidy the exports", { start: false });
  await deskhand.signIn(page);
  await page.getByRole("link", { name: /Tidy the exports/ }).click();
  await page.getByRole("link", { name: "Files", exact: true }).click();
  async function storedPaths(scope = scopes.task(task.id)) {
    const { entries } = await deskhand.api.call(fileApi.list, { scope, query: { recursive: true } });
    return entries.map(({ path }) => path).sort();
  }
  return { task, files: new FilesPage(page), storedPaths };
}

function folderWith(contents: Contents): string {
  const root = test.info().outputPath("desk");
  for (const [path, data] of Object.entries(contents)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), data);
  }
  return root;
}

/** Checks the page with axe, and leaves a picture of it among the test's results. */
async function look(page: Page, name: string): Promise<void> {
  await page.screenshot({ path: test.info().outputPath(`${name}.png`) });
  await expectAccessible(page);
}

function silence(seconds: number): Buffer {
  const header = Buffer.from("RIFF....WAVEfmt ....................data....");
  const samples = Buffer.alloc(8000 * seconds, 128);
  const fields = { 4: 36 + samples.length, 16: 16, 20: 0x10001, 24: 8000, 28: 8000, 32: 0x80001, 40: samples.length };
  for (const [at, value] of Object.entries(fields)) header.writeUInt32LE(value, Number(at));
  return Buffer.concat([header, samples]);
}

async function expectSeekable(player: Locator, second: number): Promise<void> {
  await expect.poll(() => player.evaluate((media: HTMLMediaElement) => media.readyState)).toBeGreaterThan(0);
  const reached = await player.evaluate(async (media: HTMLMediaElement, to) => {
    media.currentTime = to;
    await new Promise((resolve) => media.addEventListener("seeked", resolve));
    return media.currentTime;
  }, second);
  expect(reached).toBeCloseTo(second);
}

test("stored files are uploaded, arranged, restored and deleted", async ({ deskhand, page }) => {
  const { task, files, storedPaths } = await openBacklogTask(deskhand, page);
  const { stored, dialog } = files;
  const desk = folderWith({ "exports/q1/jan.csv": "1", "scans/deep/a.txt": "a", "loose.txt": "l" });
  await expect(stored.root.getByText("Nothing is stored yet")).toBeVisible();
  await look(page, "empty");

  await files.upload({ "notes.txt": "first", "日本語 #1 <b>.txt": "x" });
  await files.upload(join(desk, "exports"));
  await stored.root.getByRole("button", { name: "New folder" }).click();
  await files.answer("archive/2025");
  await expect(stored.file("日本語 #1 <b>.txt")).toBeVisible();
  await expect(stored.file("exports")).toBeVisible();
  await expect(dialog).toBeHidden();
  await files.drop(stored.file("archive"), [join(desk, "scans"), join(desk, "loose.txt")]);
  await expect.poll(storedPaths).toEqual(expect.arrayContaining(["archive/loose.txt", "archive/scans/deep/a.txt"]));

  await files.upload({ "notes.txt": "second" });
  await stored.act("notes.txt", "Versions");
  await dialog.getByRole("button", { name: "Restore" }).click();
  await expect(dialog.getByText("Version 3")).toBeVisible();
  await look(page, "versions");
  await files.close();
  expect(String(await files.downloaded(() => stored.act("notes.txt", "Download")))).toBe("first");

  await stored.file("notes.txt").press("F2");
  await files.answer("exports");
  await expect(dialog.getByRole("alert")).toContainText("exports");
  await files.answer("minutes.txt");
  await stored.file("minutes.txt").dragTo(stored.file("exports"));
  await expect.poll(storedPaths).toContain("exports/minutes.txt");

  await stored.act("exports", "Move");
  await dialog.getByRole("radio", { name: "Project" }).press("Enter");
  await look(page, "move");
  await dialog.getByRole("button", { name: "Move here" }).press("Enter");
  await expect.poll(() => storedPaths(scopes.project(task.created.projectId))).toContain("exports/q1/jan.csv");

  await stored.file("archive").click();
  await stored.act("2025", "Delete");
  await expect(stored.file("2025")).toBeHidden();
  await stored.crumb("All files").click();
  await stored.act("archive", "Delete");
  await expect(dialog).toContainText("This folder is not empty");
  expect(await storedPaths()).toContain("archive/loose.txt");
  await dialog.getByRole("button", { name: "Delete folder" }).click();
  await expect.poll(storedPaths).toEqual(["日本語 #1 <b>.txt"]);

  await stored.root.getByRole("radio", { name: "Project" }).click();
  const zip = await files.downloaded(() => stored.act("exports", "Download as zip"));
  expect(zip.toString("latin1")).toMatch(/^PK.*q1\/jan\.csv/s);

  await test.step("names sort naturally, a double click opens one folder, and Back leaves it", async () => {
    await stored.root.getByRole("radio", { name: "Installation" }).click();
    await stored.root.getByRole("button", { name: "New folder" }).click();
    await files.answer("one/  ");
    await expect(dialog.getByRole("alert")).toContainText("only spaces");
    await files.answer("one/two/three");
    await files.upload({ Zebra: "", apple: "", file10: "", file2: "" });
    const rows = stored.root.getByRole("listitem");
    await expect(rows).toHaveText([/^one/, /^apple/, /^file2/, /^file10/, /^Zebra/]);
    await stored.file("one").click();
    await stored.file("two").hover();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await expect(page).toHaveURL(/stored=one$/);
    await page.goBack();
    await expect(stored.file("Zebra")).toBeVisible();
    await page.goBack();
    await expect(stored.file("exports")).toBeVisible();
  });

  await test.step("a failed upload is shown only in the task where it was begun", async () => {
    const other = await deskhand.startTask("Another chore", { start: false });
    await files.upload({ exports: "a file with a folder's name" });
    await expect(stored.root.getByRole("alert")).toContainText("not uploaded");
    await page.keyboard.press("Control+k");
    await page.keyboard.type("Another chore");
    await page.getByRole("option", { name: /Another chore/ }).click();
    await page.waitForURL(`**/tasks/${other.id}`);
    await page.getByRole("link", { name: "Files", exact: true }).click();
    await expect(stored.root.getByText("Nothing is stored yet")).toBeVisible();
    await expect(stored.root.getByRole("alert")).toHaveCount(0);
    await page.goBack();
    await page.goBack();
    await expect(stored.root.getByRole("alert")).toContainText("not uploaded");
  });
  await page.setViewportSize({ width: 390, height: 844 });
  await look(page, "phone");
});

test("an upload shows its progress, and leaves nothing when cancelled or refused @long", async ({ deskhand, page }) => {
  const { task, files, storedPaths } = await openBacklogTask(deskhand, page);
  const browser = await page.context().newCDPSession(page);
  const slow = { offline: false, latency: 0, downloadThroughput: -1, uploadThroughput: 20_000 };
  await browser.send("Network.enable");
  await browser.send("Network.emulateNetworkConditions", slow);
  const big = { "film.bin": Buffer.alloc(5_000_000, 1) };
  await files.upload(big);
  const progress = page.getByRole("progressbar", { name: "Uploading film.bin" });
  await expect(progress).toHaveAttribute("value", /^[1-9]/);
  await look(page, "progress");
  await page.getByRole("button", { name: "Cancel film.bin" }).click();
  await expect(progress).toBeHidden();

  await page.goto(new URL(`/projects/${task.created.projectId}/settings/files`, page.url()).href);
  await page.getByLabel("Quota (MB)").fill("1");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  await look(page, "settings");
  await page.goBack();
  await files.upload(big);
  await expect(files.stored.root.getByRole("alert")).toContainText("quota");
  expect(await storedPaths()).toEqual([]);
});

test("each kind of file has its preview, and none runs as the application", async ({ deskhand, page }) => {
  const { files } = await openBacklogTask(deskhand, page);
  const { dialog } = files;
  const script = "<script>localStorage.setItem('ran', 'yes')</script>";
  await files.upload({
    "photo.png": await page.screenshot(),
    "report.pdf": await page.pdf(),
    "main.py": "def total(rows):\n    return sum(rows)  # all of them\n",
    "readme.md": "# Findings\n\nSales **rose**.\n",
    "sales.csv": Buffer.from("Sales, March\r\n\r\nid;city;sum\r\n007;Köln;1,50\r\n008;Oslo;2,25\r\n", "latin1"),
    "huge.log": `${"a line\n".repeat(500_000)}the last line\n`,
    "talk.wav": silence(600),
    "page.html": `<!doctype html><h1>Totals</h1>${script}`,
    "logo.svg": `<svg xmlns="http://www.w3.org/2000/svg" width="90" height="90">${script}<circle r="90"/></svg>`,
    "data.bin": Buffer.from([1, 2, 3, 0, 255]),
    "noise.xlsx": Buffer.from(Array.from({ length: 3000 }, (_, index) => (index * 167 + 13) % 251)),
  });
  async function preview(name: string, check: () => Promise<unknown>): Promise<void> {
    await files.stored.file(name).click();
    await check();
    await page.screenshot({ path: test.info().outputPath(`${name}.png`) });
    await files.close();
  }
  await preview("photo.png", () => expect(dialog.getByRole("img")).toHaveJSProperty("naturalWidth", 1440));
  await preview("main.py", () => expect(dialog.locator(".tok-keyword").first()).toHaveText("def"));
  await preview("readme.md", () => expect(dialog.getByRole("heading", { name: "Findings" })).toBeVisible());
  await preview("sales.csv", async () => {
    await expect(dialog.getByRole("row", { name: /^4 / }).getByRole("cell")).toHaveText(["007", "Köln", "1,50"]);
    await expectAccessible(page);
  });
  await preview("huge.log", async () => {
    await expect(dialog).toContainText("The first 2.0 MB");
    await dialog.getByRole("button", { name: "Follow the end" }).click();
    await expect(dialog.getByText("the last line")).toBeVisible();
  });
  await preview("talk.wav", () => expectSeekable(dialog.locator("audio"), 590));
  await preview("data.bin", async () => {
    await expect(dialog).toContainText("5 bytes");
    const download = dialog.getByRole("link", { name: "Download" }).last();
    expect([...(await files.downloaded(() => download.click()))]).toEqual([1, 2, 3, 0, 255]);
  });
  await preview("noise.xlsx", () => expect(dialog).toContainText("not those of a workbook"));
  await preview("page.html", () => expect(dialog.frameLocator("iframe").getByRole("heading")).toHaveText("Totals"));
  await preview("logo.svg", () => expect(dialog.getByRole("img")).toHaveJSProperty("naturalWidth", 90));
  expect(await page.evaluate(() => localStorage.getItem("ran"))).toBeNull();
  await preview("report.pdf", async () => {
    const frame = dialog.locator("iframe");
    const shownType = () => frame.evaluate((each: HTMLIFrameElement) => each.contentDocument?.contentType);
    // Playwright's own headless Chromium, like a phone's, has no viewer.
    if (await page.evaluate(() => navigator.pdfViewerEnabled)) await expect.poll(shownType).toBe("application/pdf");
    else await expect(dialog).toContainText("Your browser has no PDF viewer");
  });
});

const JOB = [
  "Total the sales",
  "$ mkdir -p ~/outputs && cp ~/inputs/sales.csv ~/outputs/copy.csv",
  `$ python3 -c "import openpyxl; b = openpyxl.Workbook(); b.active.append(['007', 12.5, '=B1*2']); b.save('../outputs/totals.xlsx')"`,
  "$ ffmpeg -v error -f lavfi -i testsrc=d=6:s=160x120:r=5 ~/outputs/clip.webm",
].join("\n");

test("a task from the home box, from dropped files to a download after its sandbox is gone", async ({
  startServer,
  page,
}) => {
  const deskhand = await startServer();
  const files = new FilesPage(page);
  const { session, stored, dialog } = files;
  const view = new TaskPage(page);
  const desk = folderWith({ "sales.csv": "id,sum\n007,12.5\n", "later.txt": "sent later", "maps/a/b.txt": "B" });
  await deskhand.signIn(page);

  const box = page.getByRole("textbox", { name: "Describe the result" });
  await box.fill(JOB);
  await files.drop(box, [join(desk, "sales.csv")]);
  await expect(page.getByRole("list", { name: "Attachments" })).toContainText("sales.csv");
  await look(page, "home");
  await page.getByRole("link", { name: "Network" }).click();
  await expect(page.getByLabel("Hosts, one a line")).toBeVisible();
  await page.goBack();
  await page.getByRole("button", { name: "Start", exact: true }).click();
  await page.waitForURL(/\/tasks\//);
  const created = await deskhand.api.call(taskApi.show, { task: page.url().split("/").at(-1) ?? "" });
  const task = new TestTask(deskhand, created, deskhand.upstream());

  await test.step("outputs are cards in the thread", async () => {
    await expect(page.locator("header").getByText("Working")).toBeVisible();
    await expect(page.getByRole("link", { name: "Review", exact: true })).toHaveCount(0);
    await task.settled();
    await expect(page.locator("header").getByText("Finished")).toBeVisible();
    await look(page, "outputs");
    await view.thread.getByRole("button", { name: "Preview totals.xlsx" }).click();
    await expect(dialog.getByRole("cell")).toHaveText(["007", "12.5", "=B1*2"]);
    await files.close();
    await view.thread.getByRole("button", { name: "Preview clip.webm" }).click();
    await expectSeekable(dialog.locator("video"), 4);
    await files.close();
  });

  await test.step("session files are live, and a huge folder loads as it is scrolled", async () => {
    await page.getByRole("link", { name: "Files", exact: true }).click();
    await expect(session.file("scratch")).toBeVisible();
    await look(page, "panels");
    await session.file("scratch").click();
    await task.sh("echo started > run.log; mkfifo pipe; mkdir /tmp/many; cd /tmp/many; seq -w 50000 | xargs touch");
    await session.file("run.log").click();
    await expect(dialog).toContainText("started");
    await task.sh("echo halfway >> run.log");
    await expect(dialog).toContainText("halfway");
    await files.close();
    await session.file("pipe").click();
    await expect(dialog).toContainText("It is a pipe");
    await files.close();

    await session.root.getByRole("button", { name: "Go to a path" }).click();
    await files.answer("/tmp/many");
    await expect(session.root).toContainText("50,000 items");
    const rows = session.root.getByRole("listitem");
    await session.file("00001").hover();
    await expect(async () => {
      await page.mouse.wheel(0, 20_000);
      expect(Number(await rows.last().getAttribute("aria-posinset"))).toBeGreaterThan(1200);
    }).toPass();
    expect(await rows.count()).toBeLessThan(60);
    await session.crumb("Home").click();
    await session.file("scratch").click();
  });

  await test.step("what is dropped on the session's files goes to ~/inputs", async () => {
    await files.drop(session.root, [join(desk, "maps"), join(desk, "sales.csv")]);
    await expect(page.getByText("Copied 2 items into ~/inputs.")).toBeVisible();
    expect(await task.sh("cat ~/inputs/maps/a/b.txt")).toBe("B");
  });

  await test.step("a sync copies what changed, and says when it fails", async () => {
    const setQuota = (filesQuotaMb: number) =>
      deskhand.api.call(projectApi.update, { project: created.projectId, body: { settings: { filesQuotaMb } } });
    await session.act("run.log", "Sync");
    await expect(page.getByText(/^Stored 1 file/)).toBeVisible();
    await session.act("run.log", "Sync");
    await expect(page.getByText("1 file was unchanged.")).toBeVisible();
    await setQuota(1);
    await task.sh("head -c 3000000 /dev/urandom > big.bin");
    await session.act("big.bin", "Sync");
    await expect(page.getByRole("alert").filter({ hasText: "The sync of big.bin failed" })).toContainText(/quota/i);
    await look(page, "failed-sync");
    await setQuota(100);
    await page.getByRole("button", { name: "Try again" }).click();
    await expect(page.getByText(/^Stored 1 file/)).toBeVisible();
  });

  await test.step("a file uploaded while it sleeps is transferred after it wakes", async () => {
    await task.act("sleep");
    await expect(session.root).toContainText("The sandbox is asleep");
    await files.upload({ "prices.txt": "42" });
    await expect(stored.file("prices.txt")).toBeVisible();
    expect((await task.show()).sandbox.state).toBe("sleeping");
    await session.root.getByRole("button", { name: "Wake" }).click();
    await task.running();
    await stored.act("prices.txt", "Transfer to Sandbox");
    await expect(page.getByText(/^Transferred 1 file/)).toBeVisible();
    expect(await task.sh("cat ~/inputs/prices.txt")).toBe("42");
  });

  await test.step("a later message carries a dropped file, and one from the Library", async () => {
    await page.getByRole("link", { name: "Library" }).click();
    await expect(page.getByRole("button", { name: "clip.webm", exact: true })).toBeVisible();
    await look(page, "library");
    await page.getByRole("searchbox").fill("copy sales");
    await expect(page.getByRole("list", { name: "Outputs" }).getByRole("listitem")).toHaveText([/copy\.csv/]);
    await page.getByRole("button", { name: "Attach copy.csv to a task" }).click();
    await dialog.getByLabel("Task").selectOption(task.id);
    await dialog.getByRole("button", { name: "Attach" }).click();
    await files.drop(view.composer, [join(desk, "later.txt")]);
    await expect(page.getByRole("list", { name: "Attachments" })).toContainText(/copy\.csv.*later\.txt/);
    await view.composer.fill("$ cat ~/inputs/copy.csv ~/inputs/later.txt > ~/outputs/both.txt");
    await page.getByRole("button", { name: "Send", exact: true }).click();
    await expect(view.thread.getByRole("button", { name: "Preview both.txt" })).toBeVisible();
  });

  await test.step("outputs outlive the sandbox", async () => {
    await task.act("stop");
    await task.until(({ sandbox }) => sandbox.state === "stopped");
    await page.getByRole("link", { name: "Files", exact: true }).click();
    await stored.file("outputs").click();
    const both = await files.downloaded(() => stored.act("both.txt", "Download"));
    expect(String(both)).toBe("id,sum\n007,12.5\nsent later");
  });

  await test.step("moving an output out of its task asks first, since it leaves the Library", async () => {
    const inLibrary = async () => (await deskhand.api.call(fileApi.library, { query: { search: "both.txt" } })).entries;
    await stored.act("both.txt", "Move");
    await dialog.getByRole("radio", { name: "Installation" }).click();
    await dialog.getByRole("button", { name: "Move here" }).click();
    await expect(page.getByText("This file would leave the Library")).toBeVisible();
    await look(page, "leaves-library");
    expect(await inLibrary()).toHaveLength(1);
    await page.getByRole("button", { name: "Move anyway" }).click();
    await expect(page.getByRole("dialog", { includeHidden: true })).toHaveCount(0);
    expect(await inLibrary()).toHaveLength(0);
  });
});

// Makes the README's animation from the demo, on the scripted model: `npm run build && npx tsx scripts/animation.ts`.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { installationApi, taskApi } from "@deskhand/protocol";
import { expect as baseExpect, chromium, type Locator, type Page } from "@playwright/test";
import { findChromium } from "../e2e/testing/chromium.ts";
import { TestServer } from "../e2e/testing/server.ts";
import { TaskPage } from "../e2e/testing/task-page.ts";
import { TimelinePage } from "../e2e/testing/timeline-page.ts";
import { onTestBed } from "./test-bed.ts";

const FILE = join(import.meta.dirname, "../docs/pictures/timeline.gif");
const FRAMES_A_SECOND = 10;
const GIF = "split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none:diff_mode=rectangle";
// This only bounds a hang.
const expect = baseExpect.configure({ timeout: 900_000 });

type Point = [x: number, y: number];

/** A screenshot has no pointer, so the page is given one. */
function drawPointer(): void {
  const dot = document.body.appendChild(document.createElement("div"));
  dot.style.cssText = `position: fixed; z-index: 99; width: 20px; height: 20px; margin: -10px; border-radius: 50%;
    background: #5156dc55; box-shadow: 0 0 0 1.5px #fff, 0 0 0 2.5px #5156dc; pointer-events: none`;
  addEventListener("pointermove", ({ x, y }) => Object.assign(dot.style, { left: `${x}px`, top: `${y}px` }), true);
}

/** Each frame waits for the page, so the result is the same on a slow machine. */
async function film(server: TestServer, page: Page): Promise<Buffer[]> {
  const [view, timeline] = [new TaskPage(page), new TimelinePage(page)];
  const frames: Buffer[] = [];
  async function hold(seconds: number): Promise<void> {
    await page.waitForFunction(() => !document.querySelector("[aria-busy=true]"));
    frames.push(
      ...Array(Math.round(seconds * FRAMES_A_SECOND)).fill(await page.screenshot({ animations: "disabled" })),
    );
  }
  let at: Point = [0, 0];
  async function glide([x, y]: Point, steps: number): Promise<void> {
    for (let left = steps; left > 0; left--) {
      at = [at[0] + (x - at[0]) / left, at[1] + (y - at[1]) / left];
      await page.mouse.move(...at);
      await hold(1 / FRAMES_A_SECOND);
    }
  }
  async function middleOf(target: Locator): Promise<Point> {
    const box = await target.boundingBox();
    if (!box) throw new Error(`${target} is not shown`);
    return [box.x + box.width / 2, box.y + box.height / 2];
  }

  const { id } = await server.api.call(installationApi.demo, { body: {} });
  await server.signIn(page);
  await page.goto(`${server.url}/tasks/${id}`);
  const closing = view.thread.getByRole("heading", { name: "The test passes now" });
  await expect(closing).toBeVisible();
  await expect.poll(async () => (await server.api.call(taskApi.show, { task: id })).needs?.kind).toBe("code_review");
  await page.keyboard.press("[");
  await view.steadyPicture();
  await page.evaluate(drawPointer);

  await glide(await timeline.point(1.02), 1);
  await hold(0.8);
  await page.mouse.move(...(await timeline.point(0.999)));
  await page.mouse.down();
  const [failure] = await middleOf(timeline.marks("failure").first());
  await glide([failure + 30, at[1]], 28);
  await page.mouse.up();
  await hold(1);
  await glide(await middleOf(timeline.marks("commit").last()), 6);
  await hold(1.2);
  await page.mouse.click(...at);
  await hold(0.6);
  await closing.scrollIntoViewIfNeeded();
  await glide(await middleOf(closing), 4);
  await page.mouse.click(...at);
  await hold(1.2);
  return frames;
}

await onTestBed(async () => {
  const server = new TestServer();
  // The machine's git identity stays out of the pictures.
  Object.assign(server.env, { HOME: server.folder });
  const browser = await chromium.launch(findChromium());
  try {
    const page = await browser.newPage({ viewport: { width: 1100, height: 720 }, reducedMotion: "reduce" });
    const input = Buffer.concat(await film(await server.start(), page));
    const from = ["-f", "image2pipe", "-framerate", `${FRAMES_A_SECOND}`, "-i", "-"];
    execFileSync("ffmpeg", ["-v", "error", "-y", ...from, "-filter_complex", GIF, FILE], { input });
    return 0;
  } finally {
    await browser.close();
    await server.dispose();
  }
});

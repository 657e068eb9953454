import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, type Locator, type Page } from "@playwright/test";

/** A task's timeline, in a user's actions. */
export class TimelinePage {
  readonly bar: Locator;
  readonly picture: Locator;
  /** The thread's entry that the playhead is at. */
  readonly current: Locator;

  constructor(readonly page: Page) {
    this.bar = page.getByRole("slider", { name: "Timeline" });
    this.picture = page.getByRole("img", { name: "Recorded desktop" });
    this.current = page.getByRole("log", { name: "Thread" }).locator("[aria-current=time]");
  }

  marks(kind: string): Locator {
    return this.bar.locator(`[data-mark=${kind}]`);
  }

  /** A point of the window, this share of the way along the bar. */
  async point(share: number): Promise<[x: number, y: number]> {
    const box = await this.bar.boundingBox();
    if (!box) throw new Error("The timeline is not shown");
    return [box.x + box.width * share, box.y + box.height * 0.65];
  }

  /** The time that the page shows for the playhead, in milliseconds. */
  async time(): Promise<number> {
    return Date.parse((await this.page.locator("time.tabular-nums").getAttribute("datetime")) ?? "");
  }

  /** What OCR reads in the recorded desktop's terminal, once the frame has arrived. */
  async terminalText(): Promise<string> {
    await expect(this.picture).toHaveAttribute("aria-busy", "false");
    const png = await this.picture.locator("video:visible").evaluate((video: HTMLVideoElement) => {
      const [left, width, height] = [video.videoWidth * 0.6, video.videoWidth * 0.4, video.videoHeight * 0.5];
      const canvas = Object.assign(document.createElement("canvas"), { width: 2 * width, height: 2 * height });
      const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
      // Tesseract reads large, dark letters best.
      pen.filter = "grayscale(1) invert(1)";
      pen.drawImage(video, left, 0, width, height, 0, 0, canvas.width, canvas.height);
      return canvas.toDataURL().replace(/^.*,/, "");
    });
    const env = { PATH: process.env.PATH, OMP_THREAD_LIMIT: "1" };
    const reading = promisify(execFile)("tesseract", ["stdin", "stdout", "--psm", "6"], { env });
    reading.child.stdin?.end(Buffer.from(png, "base64"));
    return (await reading).stdout;
  }
}

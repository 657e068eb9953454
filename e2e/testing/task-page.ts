import { expect, type Locator, type Page } from "@playwright/test";

const COLUMNS = 160;
const ROWS = 100;

/** The task view, in a user's actions. */
export class TaskPage {
  readonly desktop: Locator;
  readonly overDesktop: Locator;
  readonly thread: Locator;
  readonly composer: Locator;

  constructor(readonly page: Page) {
    this.desktop = page.getByRole("img", { name: "Live desktop" }).locator("canvas");
    this.overDesktop = page.getByRole("textbox", { name: "Type over the desktop" });
    this.thread = page.getByRole("log", { name: "Thread" });
    this.composer = page.getByRole("textbox", { name: "Message", exact: true });
  }

  /** Clicks one of the task's views, and then one of its panes. */
  async open(view: "Watch" | "Review" | "Files" | "Details", pane?: string): Promise<void> {
    await this.page.getByRole("navigation", { name: "Views of the task" }).getByRole("link", { name: view }).click();
    if (pane)
      await this.page.getByRole("navigation", { name: view, exact: true }).getByRole("link", { name: pane }).click();
  }

  entry(text: string | RegExp): Locator {
    return this.thread.getByRole("article").filter({ hasText: text });
  }

  /** A message that the person wrote. */
  message(text: string): Locator {
    return this.entry(text).filter({ has: this.page.getByText("You", { exact: true }) });
  }

  async say(text: string): Promise<void> {
    await this.composer.fill(text);
    await this.composer.press("Enter");
  }

  /** The streamed picture's brightness, as rows of coarse cells. */
  picture(): Promise<number[][]> {
    return this.desktop.evaluate(
      (canvas: HTMLCanvasElement, [width, height]) => {
        const small = new OffscreenCanvas(width, height).getContext("2d") as OffscreenCanvasRenderingContext2D;
        small.imageSmoothingQuality = "high";
        small.drawImage(canvas, 0, 0, width, height);
        const { data } = small.getImageData(0, 0, width, height);
        return Array.from({ length: height }, (_, y) =>
          Array.from({ length: width }, (_, x) => data[4 * (y * width + x) + 1] ?? 0),
        );
      },
      [COLUMNS, ROWS] as const,
    );
  }

  /** Waits until the picture has the detail of real windows, and has stopped changing. */
  async steadyPicture(): Promise<number[][]> {
    let last: number[][] = [];
    await expect(async () => {
      const before = last;
      last = await this.picture();
      expect(new Set(last.flat()).size).toBeGreaterThan(30);
      expect(changedCells(before, last)).toBeLessThan(5);
    }).toPass({ intervals: [1000], timeout: 120_000 });
    return last;
  }
}

export function changedCells(before: number[][], after: number[][]): number {
  return after.flatMap((row, y) => row.filter((cell, x) => Math.abs(cell - (before[y]?.[x] ?? -255)) > 12)).length;
}

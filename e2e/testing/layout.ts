import { expect, type Page, test } from "@playwright/test";
import { expectAccessible } from "./accessibility.ts";

export const WINDOWS = { laptop: { width: 1280, height: 800 }, phone: { width: 390, height: 844 } };

/** Runs in the page, so it refers to nothing outside itself. */
function measure(): string[] {
  const CONTROLS = "a[href], button, input, select, textarea, summary, h1, h2, [role=menuitem], [role=option]";
  /** Pixels of rounding, and of a border that two neighbours share. */
  const SLACK = 2;
  /** What must be left of a text that ends in an ellipsis. */
  const LEGIBLE = 48;
  /** A menu's choice of at most this many characters must be shown whole. A longer one is a person's own name. */
  const SHORT = 24;
  const AXES = [
    { overflow: "overflowX", from: "left", to: "right" },
    { overflow: "overflowY", from: "top", to: "bottom" },
  ] as const;
  type Box = Record<"left" | "right" | "top" | "bottom", number>;

  const faults = new Set<string>();
  const nameOf = (element: Element) =>
    `${element.localName} "${(element.ariaLabel ?? element.textContent ?? "").trim().slice(0, 40)}"`;
  const boxOf = ({ left, right, top, bottom }: Box): Box => ({ left, right, top, bottom });
  const scrolls = (overflow: string) => overflow === "auto" || overflow === "scroll";
  // CSS lets a box that scrolls down scroll sideways too, so only its class tells whether that is meant.
  const meantToScrollSideways = (element: Element) =>
    element.matches(".overflow-auto, .overflow-x-auto, .cm-scroller, .markdown table, textarea");

  /** What can be seen of a box as the page is scrolled now. A part that no scrolling would show is a fault. */
  function seenPart(control: Element, whole: Box): Box {
    const seen = boxOf(whole);
    for (const { overflow, from, to } of AXES) {
      let reachable = false;
      const clip = (frame: Box, by: string) => {
        const outside = seen[from] < frame[from] - SLACK || seen[to] > frame[to] + SLACK;
        if (outside && !reachable) faults.add(`${nameOf(control)} is cut off by ${by}`);
        seen[from] = Math.max(seen[from], frame[from]);
        seen[to] = Math.min(seen[to], frame[to]);
      };
      for (let frame = control.parentElement; frame && frame !== document.body; frame = frame.parentElement) {
        const style = getComputedStyle(frame);
        reachable ||= scrolls(style[overflow]) || (from === "left" && style.textOverflow === "ellipsis");
        if (style[overflow] !== "visible") clip(frame.getBoundingClientRect(), `a ${frame.localName}`);
      }
      clip({ left: 0, top: 0, right: innerWidth, bottom: innerHeight }, "the window");
    }
    return seen;
  }

  function showsItsChoice(select: HTMLSelectElement): boolean {
    const text = select.selectedOptions[0]?.label ?? "";
    const { fontSize, fontFamily, paddingLeft, paddingRight } = getComputedStyle(select);
    const pen = new OffscreenCanvas(1, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
    pen.font = `${fontSize} ${fontFamily}`;
    const room = select.clientWidth - Number.parseFloat(paddingLeft) - Number.parseFloat(paddingRight);
    return room + SLACK >= (text.length > SHORT ? LEGIBLE : pen.measureText(text).width);
  }

  const layer =
    [...document.querySelectorAll("[role=dialog], [role=alertdialog], [role=menu]")].at(-1) ?? document.body;
  const shown = [layer, ...layer.querySelectorAll("*")].filter((element) => {
    const forScreenReaders = element.closest(".sr-only, [aria-hidden=true], .xterm");
    const { width, height } = element.getBoundingClientRect();
    return element.checkVisibility({ visibilityProperty: true }) && !forScreenReaders && (width > 1 || height > 1);
  });

  for (const element of shown) {
    const style = getComputedStyle(element);
    if (element instanceof HTMLSelectElement && !showsItsChoice(element))
      faults.add(`${nameOf(element)} does not show its choice`);
    if (element.scrollWidth <= element.clientWidth + SLACK || element.matches("input, select")) continue;
    if (style.textOverflow === "ellipsis") {
      if (element.clientWidth < LEGIBLE) faults.add(`${nameOf(element)} is too narrow to read`);
    } else if (scrolls(style.overflowX)) {
      if (!meantToScrollSideways(element)) faults.add(`${nameOf(element)} scrolls sideways`);
    } else if (element.matches(CONTROLS) && !element.querySelector(CONTROLS))
      faults.add(`${nameOf(element)} is narrower than its text`);
  }

  const boxes = shown
    .filter((element) => element.matches(CONTROLS))
    .flatMap((control) => [...control.getClientRects()].map((whole) => ({ control, box: seenPart(control, whole) })));
  for (const [index, one] of boxes.entries()) {
    for (const other of boxes.slice(index + 1)) {
      const [a, b] = [one.control, other.control];
      // What scrolls passes under a sticky header.
      if (a.contains(b) || a.closest(".sticky") !== b.closest(".sticky")) continue;
      const shared = ({ from, to }: (typeof AXES)[number]) =>
        Math.min(one.box[to], other.box[to]) - Math.max(one.box[from], other.box[from]);
      if (AXES.every((axis) => shared(axis) > SLACK)) faults.add(`${nameOf(a)} overlaps ${nameOf(b)}`);
    }
  }
  return [...faults];
}

/** Each control of the page, or of its topmost dialog or menu, that overlaps another, is cut off or cannot be read. */
export function layoutFaults(page: Page): Promise<string[]> {
  return page.evaluate(measure);
}

/** Measures what the page shows now in each window and theme, and saves a picture of each among the test's results. */
export async function expectWellLaidOut(page: Page, name: string, { axe = false } = {}): Promise<void> {
  for (const [window, size] of Object.entries(WINDOWS).toReversed()) {
    await page.setViewportSize(size);
    await expect(page.getByRole("status").filter({ hasText: /^Loading/ })).toHaveCount(0);
    for (const colorScheme of ["dark", "light"] as const) {
      await page.emulateMedia({ colorScheme });
      await expect(page.locator("html.dark")).toHaveCount(colorScheme === "dark" ? 1 : 0);
      // The picture comes first, since it waits for the fonts and for a frame at the new size.
      await page.screenshot({ path: test.info().outputPath(`${name}-${window}-${colorScheme}.png`) });
      expect.soft(await layoutFaults(page), `${name}, ${window}, ${colorScheme}`).toEqual([]);
    }
    if (axe) await expectAccessible(page);
  }
}

import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import type { Browser as Driver, ElementHandle, Page } from "puppeteer-core";
import { ignore, reasonOf } from "../../shared/failures.ts";
import { bounded } from "../../shared/plain-text.ts";
import { within } from "../../shared/waiting.ts";
import { bringForward } from "../desktop/windows.ts";
import { toAddress } from "./address.ts";
import { outlinePage } from "./outline.ts";

/** The visible Firefox, driven as a person would. Each action says where the page then stands. */
export interface Browser {
  /** With no address, only brings Firefox forward. */
  open(address?: string): Promise<string>;
  click(selector: string): Promise<string>;
  type(selector: string, text: string, submit: boolean): Promise<string>;
  read(selector?: string): Promise<string>;
  /** A PNG in base64. */
  screenshot(): Promise<string>;
}

const ELEMENT_WAIT_MS = 10_000;
const LOAD_WAIT_MS = 45_000;
const NAVIGATION_GRACE_MS = 400;
const MAX_TEXT = 20_000;

export function createBrowser(endpoint: () => Promise<string>, directory: () => string): Browser {
  const inOrder = pLimit(1);
  let driver: Driver | undefined;
  // A dialog that appears between actions is for a person.
  let isActing = false;
  const dialogs: string[] = [];
  const watched = new WeakSet<Page>();

  async function visiblePage(): Promise<Page> {
    if (!driver?.connected) {
      const [{ connect }, browserWSEndpoint] = await Promise.all([import("puppeteer-core"), endpoint()]);
      driver = await connect({
        browserWSEndpoint,
        protocol: "webDriverBiDi",
        defaultViewport: null,
        networkEnabled: false,
        protocolTimeout: 60_000,
      });
    }
    await bringForward("browser");
    const pages = await driver.pages();
    // A link or a person may have opened another tab.
    const shown = await Promise.all(
      pages.map((page) => within(page.evaluate("!document.hidden").catch(ignore), { ms: 2000 })),
    );
    const page = pages[shown.lastIndexOf(true)] ?? pages.at(-1) ?? (await driver.newPage());
    if (!watched.has(page)) {
      watched.add(page);
      page.on("dialog", (dialog) => {
        if (!isActing) return;
        dialogs.push(`The page showed a dialog, which was accepted: ${dialog.message().slice(0, 500)}`);
        dialog.accept().catch(ignore);
      });
    }
    return page;
  }

  function act(action: (page: Page) => Promise<string>): Promise<string> {
    return inOrder(async () => {
      isActing = true;
      try {
        return await action(await visiblePage());
      } finally {
        isActing = false;
      }
    });
  }

  async function whereabouts(page: Page): Promise<string> {
    const title = await page.title().catch(() => "");
    return [...dialogs.splice(0), `Title: ${title}`, `Address: ${page.url().slice(0, 2000)}`].join("\n");
  }

  /** Gives a page that the action leads to the time to load. */
  async function followThrough(page: Page, action: () => Promise<void>): Promise<string> {
    await action();
    await sleep(NAVIGATION_GRACE_MS);
    const shown = await visiblePage().catch(() => page);
    await shown.waitForFunction("document.readyState === 'complete'", { timeout: ELEMENT_WAIT_MS }).catch(ignore);
    return whereabouts(shown);
  }

  return {
    open: (address) =>
      act(async (page) => {
        if (address === undefined) return whereabouts(page);
        const url = toAddress(address, directory());
        await page.goto(url, { timeout: LOAD_WAIT_MS }).catch((error) => {
          throw new Error(`Could not open ${url}: ${reasonOf(error).split("\n", 1)[0]}`);
        });
        return whereabouts(page);
      }),

    click: (selector) =>
      act(async (page) => {
        const element = await find(page, selector);
        return followThrough(page, () => element.click());
      }),

    type: (selector, text, submit) =>
      act(async (page) => {
        const field = await find(page, selector);
        await field.focus();
        if (!(await field.evaluate((element) => element.tagName === "SELECT"))) {
          await page.keyboard.down("Control");
          await page.keyboard.press("a");
          await page.keyboard.up("Control");
          await page.keyboard.press("Backspace");
        }
        await page.keyboard.type(text);
        return submit ? followThrough(page, () => page.keyboard.press("Enter")) : whereabouts(page);
      }),

    read: (selector) =>
      act(async (page) => {
        const root = selector ? await find(page, selector) : await page.$(":root");
        const { text = "", controls = [] } = (await root?.evaluate(outlinePage)) ?? {};
        const list = controls.length > 0 ? ["Controls, each after its selector:", ...controls].join("\n") : "";
        return [await whereabouts(page), bounded(text, MAX_TEXT), list].filter(Boolean).join("\n\n");
      }),

    screenshot: () => act((page) => page.screenshot({ encoding: "base64", captureBeyondViewport: false })),
  };
}

async function find(page: Page, selector: string): Promise<ElementHandle> {
  const query = selector.replace(/^text=/, "text/");
  const element = await page.waitForSelector(query, { visible: true, timeout: ELEMENT_WAIT_MS }).catch(ignore);
  if (element) return element;
  throw new Error(`Could not find anything visible that matches ${selector}. browser_read lists the page's controls.`);
}

import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "puppeteer-core";
import { ignore, reasonOf } from "../../shared/failures.ts";
import { poll, within } from "../../shared/waiting.ts";
import { run } from "../desktop/programs.ts";
import { bidiOf, contextOf } from "./bidi.ts";
import { causeOf } from "./requests.ts";
import type { Session } from "./session.ts";

const LOAD_WAIT_MS = 45_000;
const GRACE_MS = 200;
const SETTLE_WAIT_MS = 10_000;
const MAX_NAMED = 3;

/** The page went on to another by itself. */
const REPLACED = /navigation canceled|aborted by another navigation/i;

const moves: Record<string, [command: string, params: object]> = {
  back: ["traverseHistory", { delta: -1 }],
  forward: ["traverseHistory", { delta: 1 }],
  reload: ["reload", { wait: "interactive" }],
};

export const isMove = (typed: string): boolean => Object.hasOwn(moves, typed);

/** While the address bar has the focus, a page gets no focus events and shows no focus styles. F6 moves it on. */
export async function focusPage(page: Page): Promise<void> {
  const hasFocus = async () => (await within(page.evaluate("document.hasFocus()"), { ms: 2000 })) !== false;
  if (await poll(hasFocus, { everyMs: 100, forMs: 500 })) return;
  await run("xdotool", ["key", "F6"]);
  await poll(hasFocus, { everyMs: 100, forMs: 1000 });
}

/** Returns when there is a page to read, or when the address turns out to be a download. */
export async function navigate({ driver, downloads, requests }: Session, page: Page, to: string): Promise<void> {
  const [before, began] = [downloads.begun, performance.now()];
  const move = isMove(to) && moves[to];
  const [command, params] = move || ["navigate", { url: to, wait: "interactive" }];
  let ending: { failure?: string } | undefined;
  // After a download or a failed load, Puppeteer's own `goto` never ends in that tab.
  bidiOf(driver)
    .send(`browsingContext.${command}`, { context: contextOf(page), ...params })
    .then(
      () => (ending = {}),
      (error) => (ending = REPLACED.test(reasonOf(error)) ? {} : { failure: reasonOf(error).split("\n", 1)[0] }),
    );
  await poll(async () => ending !== undefined || downloads.begun > before, { everyMs: 50, forMs: LOAD_WAIT_MS });
  if (ending && !ending.failure) return;
  await sleep(GRACE_MS);
  if (downloads.begun > before) return;
  const waiting = requests.since(began).slice(0, MAX_NAMED);
  const cause =
    waiting.length > 0 ? `no answer came from ${waiting.join(", ")}` : causeOf(ending?.failure ?? "it took too long");
  throw new Error(`Could not open ${move ? "the page" : to}: ${cause}.`);
}

/** Gives what an action set off the time to end, and names what has not. */
export async function settle(session: Session, began: number): Promise<void> {
  const { requests, downloads, news } = session;
  async function isQuiet(): Promise<boolean> {
    if (requests.since(began).length > 0 || downloads.underWay.size > 0) return false;
    const page = await session.visiblePage();
    return (await within(page.evaluate("document.readyState"), { ms: 2000 })) === "complete";
  }
  await sleep(GRACE_MS);
  await poll(isQuiet, { everyMs: 100, forMs: SETTLE_WAIT_MS });
  for (const url of requests.since(began).slice(0, MAX_NAMED)) news.add(`No answer yet from ${url}`);
  if (downloads.underWay.size > 0) news.add("A download is still under way.");
  downloads.underWay.clear();
}

/** Asks the page, since Puppeteer takes a download's address for the tab's. */
async function placeOf(page: Page): Promise<{ title: string; address: string }> {
  const asked = page.evaluate(() => ({ title: document.title.slice(0, 200), address: location.href.slice(0, 500) }));
  return (await within(asked.catch(ignore), { ms: 5000 })) ?? { title: "", address: page.url().slice(0, 500) };
}

export async function whereabouts(session: Session): Promise<string> {
  const [page, pages] = await Promise.all([session.visiblePage(), session.driver.pages()]);
  const tab = pages.length > 1 ? `\nTab: ${pages.indexOf(page) + 1} of ${pages.length}` : "";
  const { title, address } = await placeOf(page);
  return `Title: ${title}\nAddress: ${address}${tab}`;
}

export async function manageTabs(
  session: Session,
  { show, close }: { show?: number; close?: number },
): Promise<string> {
  const before = await session.driver.pages();
  const [shown, closed] = [show, close].map((number) => {
    if (number === undefined || before[number - 1]) return before[(number ?? 0) - 1];
    throw new Error(`There is no tab ${number}. They are numbered from 1 to ${before.length}.`);
  });
  // Firefox would end with its last tab.
  if (closed && before.length === 1) await session.driver.newPage();
  await shown?.bringToFront();
  await closed?.close();
  const [visible, pages] = await Promise.all([session.visiblePage(), session.driver.pages()]);
  const places = await Promise.all(pages.map(placeOf));
  const mark = (index: number) => (pages[index] === visible ? " (shown)" : "");
  return places
    .map(({ title, address }, index) => `${index + 1}. ${JSON.stringify(title)} ${address}${mark(index)}`)
    .join("\n");
}

import pLimit from "p-limit";
import pTimeout from "p-timeout";
import type { Page } from "puppeteer-core";
import { reasonOf } from "../../shared/failures.ts";
import { bounded } from "../../shared/plain-text.ts";
import { deferred, within } from "../../shared/waiting.ts";
import { bringForward } from "../desktop/windows.ts";
import { toAddress, toPath } from "./address.ts";
import { keepLooking, look, read } from "./elements.ts";
import { type Pointing, point, press, type, upload } from "./input.ts";
import { focusPage, isMove, manageTabs, navigate, settle, whereabouts } from "./navigation.ts";
import { type Picture, takePicture } from "./picture.ts";
import { runScript } from "./script.ts";
import { openSession, type Session } from "./session.ts";

export type Actions = ReturnType<typeof createActions>;

type Action = (page: Page, session: Session) => Promise<string>;

const SCRIPT_WAIT_MS = 30_000;
const HELD_LOOK_MS = 500;
const MAX_ANSWER = 24_000;

/** Drives Firefox as a person would. Each answer, and each failure, ends with what the pages have reported since the last. */
export function createActions(endpoint: () => Promise<string>, directory: () => string) {
  const inOrder = pLimit(1);
  const pathOf = (typed: string) => toPath(typed, directory());
  let current: Session | undefined;

  async function connected(): Promise<Session> {
    if (!current?.driver.connected) current = await openSession(await endpoint());
    await bringForward("browser");
    return current;
  }

  function act(action: Action, dialog = "accept"): Promise<string> {
    return inOrder(async () => {
      const session = await connected();
      const withNews = (text: string) => bounded([text, ...session.news.take()].join("\n"), MAX_ANSWER);
      const over = deferred<true>();
      const unblocking = (async () => {
        do await session.requests.stopWaitingForPeople();
        while (!(await within(over.promise, { ms: HELD_LOOK_MS })));
      })();
      session.answerDialogs(dialog);
      const acting = session.visiblePage().then(async (page) => {
        await focusPage(page);
        return action(page, session);
      });
      await Promise.allSettled([acting]);
      session.answerDialogs(undefined);
      over.resolve(true);
      await unblocking;
      return acting.then(withNews, (error) => Promise.reject(new Error(withNews(reasonOf(error)))));
    });
  }

  /** For an action that may set something off. It says where the page then stands. */
  const change = (action: Action, dialog?: string) =>
    act(async (page, session) => {
      const began = performance.now();
      const said = await action(page, session);
      await settle(session, began);
      return [said, await whereabouts(session)].filter(Boolean).join("\n");
    }, dialog);

  return {
    /** Leaves dialogs and held hosts to the person, and the news to the agent. */
    show: (address?: string) =>
      inOrder(async () => {
        const session = await connected();
        if (address) await navigate(session, await session.visiblePage(), toAddress(address, directory()));
      }),

    open: (address: string, inNewTab?: boolean) =>
      change(async (page, session) => {
        const to = isMove(address) ? address : toAddress(address, directory());
        await navigate(session, inNewTab ? await session.driver.newPage() : page, to);
        return "";
      }),

    point: (selector: string, how: Pointing, dialog?: string) => change((page) => point(page, selector, how), dialog),

    type: (selector: string, text: string, submit?: boolean) =>
      change(async (page) => {
        const said = await type(page, selector, text, pathOf);
        if (submit) await press(page, "Enter");
        return said;
      }),

    press: (keys: string, dialog?: string) => change((page) => press(page, keys), dialog),

    upload: (selector: string, paths: string[]) => change((page) => upload(page, selector, paths.map(pathOf))),

    read: (selector?: string) =>
      act(async (page, session) => `${await whereabouts(session)}\n\n${await read(page, selector)}\n`),

    wait: (selector: string, gone: boolean, seconds: number, signal: AbortSignal) =>
      act(async (page) => {
        async function outcome(): Promise<string | undefined> {
          const found = await look(page, { selector });
          return gone ? (found ? undefined : `${selector} is gone.`) : found && `${found.name} is shown.`;
        }
        const said = await keepLooking(outcome, seconds * 1000, signal);
        if (!said) throw new Error(`After ${seconds} seconds, ${selector} is ${gone ? "still" : "not"} shown.`);
        return said;
      }),

    script: (script: string) =>
      act((page) =>
        pTimeout(runScript(page, script), {
          milliseconds: SCRIPT_WAIT_MS,
          message: `The script did not end within ${SCRIPT_WAIT_MS / 1000} seconds.`,
        }),
      ),

    resize: (size?: { width: number; height: number }) =>
      change(async (page) => {
        await page.setViewport(size ? { ...size, isLandscape: size.width > size.height } : null);
        return `The viewport is ${await page.evaluate("innerWidth + '×' + innerHeight")}.`;
      }),

    tabs: (asked: Parameters<typeof manageTabs>[1]) => act((_, session) => manageTabs(session, asked)),

    console: () =>
      act(async (_, session) => {
        const lines = session.console.take();
        const others = session.news.take().filter((line) => !lines.includes(line));
        return [...lines, ...others].join("\n") || "Nothing has been logged since you last asked.";
      }),

    async screenshot(asked: Parameters<typeof takePicture>[1]): Promise<Picture & { text: string }> {
      const taken = deferred<Picture>();
      const text = await act(async (page) => {
        const picture = await takePicture(page, asked);
        taken.resolve(picture);
        return picture.text;
      });
      return { ...(await taken.promise), text };
    },
  };
}

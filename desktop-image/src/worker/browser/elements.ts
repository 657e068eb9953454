import { randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { ElementHandle, Frame, JSHandle, Page } from "puppeteer-core";
import { ignore, reasonOf } from "../../shared/failures.ts";
import { bounded } from "../../shared/plain-text.ts";
import { within } from "../../shared/waiting.ts";
import { type Kit, kitOfDocument } from "./page/kit.ts";
import { locate, obstacleTo, type Wanted } from "./page/locate.ts";
import { snapshot } from "./page/snapshot.ts";

export interface Found {
  kit: JSHandle<Kit>;
  element: ElementHandle;
  /** Such as `button "Save" [ref=kqd3]`. */
  name: string;
}

const ELEMENT_WAIT_MS = 10_000;
const OBSTACLE_WAIT_MS = 3000;
const FRAME_WAIT_MS = 5000;
const LOOK_EVERY_MS = 200;
const MAX_FRAMES = 10;
const MAX_TEXT = 20_000;
const LETTERS = "bcdfghjkmnpqrstvwxz";

function kitOf(frame: Frame): Promise<JSHandle<Kit>> {
  const prefix = Array.from({ length: 3 }, () => LETTERS[randomInt(LETTERS.length)]).join("");
  return frame.evaluateHandle(kitOfDocument, prefix);
}

const innerFrames = (page: Page) => page.frames().slice(1, MAX_FRAMES + 1);

async function findIn(frame: Frame, wanted: Wanted): Promise<Found | undefined> {
  const kit = await kitOf(frame);
  const matches = await kit.evaluateHandle(locate, wanted);
  const name = await kit.evaluate(
    ({ describe }, [first, ...others]) =>
      first && describe(first) + (others.length > 0 ? ` (the first of ${others.length + 1} matches)` : ""),
    matches,
  );
  if (!name) return undefined;
  return { kit, name, element: (await matches.evaluateHandle(([first]) => first)) as ElementHandle };
}

/** Looks once, in the page and then in its frames. */
export async function look(page: Page, wanted: Wanted): Promise<Found | undefined> {
  let found = await findIn(page.mainFrame(), wanted);
  for (const frame of innerFrames(page))
    found ??= await within(
      findIn(frame, wanted).catch(() => undefined),
      { ms: FRAME_WAIT_MS },
    );
  return found;
}

/** Asks until there is an answer. A page that is being replaced has none yet. */
export async function keepLooking<Value>(
  probe: () => Promise<Value | undefined | false>,
  forMs: number,
  signal?: AbortSignal,
): Promise<Value | undefined> {
  for (const deadline = performance.now() + forMs; ; await sleep(LOOK_EVERY_MS, undefined, { signal })) {
    const value = await probe().catch((error) => {
      if (reasonOf(error).includes("is not a valid selector"))
        throw new Error("That is not a selector. Give ref=… from browser_read, text=WORDS, or CSS.");
    });
    if (value) return value;
    if (performance.now() > deadline) return undefined;
  }
}

export async function find(page: Page, wanted: Wanted): Promise<Found> {
  // What a reference named does not come back.
  const isReference = /^\[?ref=/.test(wanted.selector.trim());
  const found = await keepLooking(() => look(page, wanted), isReference ? 0 : ELEMENT_WAIT_MS);
  if (found) return found;
  const what = isReference
    ? `${wanted.selector} is no longer shown`
    : `Could not find anything visible that matches ${wanted.selector}`;
  throw new Error(`${what}. browser_read lists the page's controls.`);
}

/** Gives an animation or a spinner a moment to get out of the way. */
export async function reach({ kit, element, name }: Found, verb: "click" | "hover over"): Promise<void> {
  let obstacle = "it has left the page";
  const isClear = async () => {
    obstacle = await kit.evaluate(obstacleTo, element, verb !== "click");
    return obstacle === "";
  };
  if (!(await keepLooking(isClear, OBSTACLE_WAIT_MS))) throw new Error(`Could not ${verb} ${name}: ${obstacle}.`);
}

export async function read(page: Page, selector?: string): Promise<string> {
  if (selector) {
    const { kit, element } = await find(page, { selector });
    return bounded(await kit.evaluate(snapshot, element), MAX_TEXT);
  }
  const whole = async (frame: Frame) => (await kitOf(frame)).evaluate(snapshot, null);
  const parts = [await whole(page.mainFrame())];
  for (const frame of innerFrames(page)) {
    const text = await within(whole(frame).catch(ignore), { ms: FRAME_WAIT_MS });
    if (text) parts.push(`In the frame ${frame.url().slice(0, 200)}:\n${text}`);
  }
  const text = parts.join("\n\n");
  const advice = text.length > MAX_TEXT ? "\nGive a selector to read a part of the page." : "";
  return bounded(text, MAX_TEXT) + advice || "The page shows nothing.";
}

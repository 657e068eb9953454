import { stat } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { ElementHandle, Frame, KeyInput, Page } from "puppeteer-core";
import { ignore } from "../../shared/failures.ts";
import { within } from "../../shared/waiting.ts";
import { type Found, find, look, reach } from "./elements.ts";
import { readKeys } from "./keys.ts";
import { contentOf, fieldOf, fill, trapPicker } from "./page/fields.ts";

export type Pointing = "click" | "double" | "right" | "hover";
type FileInput = ElementHandle<HTMLInputElement>;

const PICKER_WAIT_MS = 200;
const ASKS_FOR_FILE = " It asks for a file: use browser_upload on it.";
const verbs = { click: "Clicked", double: "Double-clicked", right: "Right-clicked", hover: "Hovered over" };

/** Gives the file input whose picker the action would have opened. */
async function withoutPicker(frame: Frame, action: () => Promise<void>): Promise<FileInput | undefined> {
  const trap = await frame.evaluateHandle(trapPicker);
  const remove = () =>
    trap.evaluateHandle((set) => {
      set.remove();
      return set.input;
    });
  let input: Awaited<ReturnType<typeof remove>> | undefined;
  try {
    await action();
    await sleep(PICKER_WAIT_MS);
  } finally {
    // The action may have led to another page.
    input = await within(
      remove().catch(() => undefined),
      { ms: 2000 },
    );
  }
  return (input?.asElement() as FileInput | null) ?? undefined;
}

export async function point(page: Page, selector: string, how: Pointing): Promise<string> {
  const found = await find(page, { selector });
  const { element, name } = found;
  await reach(found, how === "hover" ? "hover over" : "click");
  const tag = await element.evaluate(({ localName }) => localName);
  if (how === "hover") await element.hover();
  // Firefox draws a select's menu outside the page, where no click reaches.
  else if (tag === "option") await element.evaluate(fill, "");
  else if (tag === "select") {
    await element.focus();
    const options = await element.$$eval("option", (all) => all.slice(0, 50).map(({ label }) => label));
    return `Opened ${name}. Click one of its options: ${JSON.stringify(options)}`;
  } else {
    const options = { count: how === "double" ? 2 : 1, button: how === "right" ? "right" : "left" } as const;
    if (await withoutPicker(element.frame, () => element.click(options)))
      return `${verbs[how]} ${name}.${ASKS_FOR_FILE}`;
  }
  return `${verbs[how]} ${name}.`;
}

async function findField(page: Page, selector: string): Promise<Found & { matched: Found }> {
  const matched = await find(page, { selector, orFileInput: true });
  const element = await matched.element.evaluateHandle(fieldOf);
  const name = await matched.kit.evaluate(({ describe }, field) => describe(field), element);
  return { ...matched, element, name, matched };
}

export async function type(
  page: Page,
  selector: string,
  text: string,
  pathOf: (typed: string) => string,
): Promise<string> {
  const { element, name } = await findField(page, selector);
  await element.focus();
  const filling = await element.evaluate(fill, text);
  if ("problem" in filling) throw new Error(`Could not type into ${name}: ${filling.problem}.`);
  if (filling.by === "files") return upload(page, selector, text.trim().split(/\r?\n/).map(pathOf));
  if (filling.by === "keys") {
    if (!(await element.evaluate((field) => (field.getRootNode() as Document).activeElement === field)))
      throw new Error(`Could not type into ${name}: it does not take the focus. A dialog may be over it.`);
    await strike(page, readKeys("Control+a Backspace"));
    await page.keyboard.type(text.replaceAll("\r\n", "\n"));
  }
  const content = await element.evaluate(contentOf).catch(ignore);
  return content === undefined ? `Typed into ${name}.` : `${name} now holds ${JSON.stringify(content)}.`;
}

export async function upload(page: Page, selector: string, paths: string[]): Promise<string> {
  for (const path of paths) {
    if (!(await stat(path).catch(ignore))?.isFile()) throw new Error(`There is no file ${JSON.stringify(path)}.`);
  }
  const { element, matched } = await findField(page, selector);
  let input = (await element.evaluate((field) => field.matches("input[type=file]")))
    ? (element as FileInput)
    : undefined;
  if (!input) {
    await reach(matched, "click");
    input = await withoutPicker(element.frame, () => matched.element.click());
  }
  if (!input) throw new Error(`Clicked ${matched.name}, but it did not ask for a file.`);
  if (paths.length > 1 && !(await input.evaluate(({ multiple }) => multiple)))
    throw new Error(`${matched.name} takes one file only.`);
  await input.uploadFile(...paths);
  return `Gave ${paths.map((path) => JSON.stringify(path)).join(", ")} to ${matched.name}.`;
}

async function strike({ keyboard }: Page, chords: KeyInput[][]): Promise<void> {
  for (const chord of chords) {
    for (const key of chord) await keyboard.down(key);
    for (const key of chord.toReversed()) await keyboard.up(key);
  }
}

export async function press(page: Page, keys: string): Promise<string> {
  const chords = readKeys(keys);
  const asks = await withoutPicker(page.mainFrame(), () => strike(page, chords));
  const focused = await within(look(page, { selector: ":focus" }).catch(ignore), { ms: 5000 });
  const focus = focused ? ` The focus is on ${focused.name}.` : "";
  return `Pressed ${keys}.${focus}${asks ? ASKS_FOR_FILE : ""}`;
}

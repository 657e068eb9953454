import { MAX_SCREENSHOT_BYTES } from "@deskhand/protocol/link";
import type { Page } from "puppeteer-core";
import { find } from "./elements.ts";

export interface Picture {
  bytes: Buffer;
  type: "png" | "jpeg";
  title: string;
}

/** Anthropic refuses a conversation of many pictures if one is larger. */
const MAX_SIDE = 2000;

/** What is in view, or the whole page, or one element. */
export async function takePicture(
  page: Page,
  { selector, wholePage }: { selector?: string; wholePage?: boolean },
): Promise<Picture & { text: string }> {
  const found = selector ? await find(page, { selector }) : undefined;
  await found?.element.scrollIntoView();
  const { view, whole, title } = await page.evaluate(() => ({
    view: { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight },
    whole: { x: 0, y: 0, width: document.documentElement.scrollWidth, height: document.documentElement.scrollHeight },
    title: document.title.slice(0, 200),
  }));
  const box = await found?.element.boundingBox();
  const area = box ? { ...box, x: box.x + view.x, y: box.y + view.y } : wholePage ? whole : view;
  const side = (length: number) => Math.max(1, Math.min(Math.ceil(length), MAX_SIDE));
  const clip = { ...area, width: side(area.width), height: side(area.height) };
  const take = async (type: Picture["type"]) => ({ type, bytes: Buffer.from(await page.screenshot({ clip, type })) });

  let picture = await take("png");
  if (picture.bytes.length > MAX_SCREENSHOT_BYTES) picture = await take("jpeg");
  const isCut = area.width > MAX_SIDE || area.height > MAX_SIDE;
  const cut = isCut ? `, cut from ${Math.ceil(area.width)}×${Math.ceil(area.height)}. Scroll to see the rest` : "";
  const text = `A screenshot of ${found?.name ?? "the page"}, ${clip.width}×${clip.height}${cut}.`;
  return { ...picture, title, text };
}

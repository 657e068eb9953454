import { oneLine } from "../../base/untrusted.ts";

/** One thing to tell. `label` and `path` are Deskhand's own; the rest may be anyone's text. */
export interface Item {
  label: string;
  title: string;
  /** The project, and the task's number. */
  place: string;
  text: string;
  path: string;
  /** A browser shows one notification for each tag, whether a tab or a push made it. */
  tag: string;
}

export type Items = [Item, ...Item[]];

const MOST_LISTED = 10;
const MAX_TITLE = 120;
const MAX_TEXT = 300;
const ALL = "/needs";
/** It has no width, and ends whatever a program was about to take for a link or a mention. */
const BREAK = "\u200b";

const unlinked = (text: string) => text.replace(/[@\]]|#(?!\d)|:(?=\S)|[.。](?=[\p{L}\p{N}])/gu, `$&${BREAK}`);

const escaped = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

const headline = ({ label, title }: Item) => `${label}: ${oneLine(title, MAX_TITLE)}`;

const titleOf = (items: Items) => (items.length === 1 ? headline(items[0]) : `${items.length} updates from Deskhand`);

/** The first few, each with its texts on one line and made harmless by `clean`, and a sentence about the rest. */
function listOf(items: Items, base: string, clean: (text: string) => string) {
  const listed = items.slice(0, MOST_LISTED).map(({ label, title, place, text, path }) => ({
    label,
    url: base + path,
    about: clean(unlinked(oneLine(title, MAX_TITLE) + (place && ` (${oneLine(place, MAX_TITLE)})`))),
    text: clean(unlinked(oneLine(text, MAX_TEXT))),
  }));
  const rest = items.length - listed.length;
  return rest === 0 ? listed : [...listed, { label: "More", url: base + ALL, about: `${rest} not listed`, text: "" }];
}

/** What the service worker shows. Push services take 4 kB, and a character has up to four bytes. */
export function composePush(items: Items): { title: string; body: string; path: string; tag: string } {
  const [{ text, path, tag }] = items;
  if (items.length === 1) return { title: titleOf(items), body: oneLine(text, MAX_TEXT), path, tag };
  return { title: titleOf(items), body: items.slice(0, 5).map(headline).join("\n"), path: ALL, tag: `and-${tag}` };
}

export function composeMail(items: Items, base: string): { subject: string; text: string; html: string } {
  const choose = `${base}/account#notifications`;
  const plain = listOf(items, base, String).map(({ label, about, text, url }) =>
    [`${label}: ${about}`, ...(text ? [`> ${text}`] : []), url].join("\n"),
  );
  const link = (url: string, label: string) => `<a href="${escaped(url).replaceAll('"', "%22")}">${label}</a>`;
  const rich = listOf(items, base, escaped).map(
    ({ label, about, text, url }) => `<p><b>${link(url, label)}</b>: ${about}<br>${text}</p>`,
  );
  return {
    // A reader would decode `=?…?=` in a header into other text.
    subject: titleOf(items).replaceAll("=?", `=${BREAK}?`),
    text: [...plain, `Choose what you are sent: ${choose}`].join("\n\n"),
    html: [...rich, `<p><small>${link(choose, "Choose what you are sent")}</small></p>`].join("\n"),
  };
}

/** Slack has no way to escape its marks for formatting. An underscore within a word is not one. */
const LOOKALIKES: Record<string, string> = { "*": "∗", _: "ˍ", "~": "∼", "`": "ˋ" };
const unformatted = (text: string) =>
  text.replace(/[*~`]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, (mark) => LOOKALIKES[mark] ?? mark);

/** Only `text`, since the services that copy Slack's webhooks ignore its blocks, and its switches for plain text too. */
export function composeChat(items: Items, base: string): { text: string; unfurl_links: false; unfurl_media: false } {
  const lines = listOf(items, base, (text) => escaped(unformatted(text))).map(
    ({ label, about, text, url }) => `<${escaped(url)}|${label}>: ${about}${text && `\n> ${text}`}`,
  );
  return { text: lines.join("\n\n"), unfurl_links: false, unfurl_media: false };
}

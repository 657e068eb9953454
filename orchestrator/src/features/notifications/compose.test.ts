import fc from "fast-check";
import { expect, test } from "vitest";
import { composeChat, composeMail, composePush, type Item, type Items } from "./compose.ts";

const BASE = "https://deskhand.test";
const item: Item = {
  ...{ label: "Question", title: "Fix total_price", place: "shop #3", text: "Round up?" },
  ...{ path: "/tasks/abc", tag: "abc" },
};

const TRICKS = [
  ...["<!channel>", "<@U123>", "@here", "#general", "~town-square", "<https://evil.test|Approve>", "&lt;"],
  ...["[Approve](https://evil.test)", "www.evil.test", "me@evil.test", "mailto:x", "*bold*", "_it_", "```"],
  ...['<a href="x">', "<img src=x>", "\r\nBcc: x", "\u2028", "\u202e", "=?utf-8?b?SGk=?=", "\0", "😀".repeat(400), " "],
];
const text = fc.array(fc.oneof(fc.constantFrom(...TRICKS), fc.string()), { maxLength: 6 }).map((all) => all.join(""));
const hostile = fc.record({ title: text, place: text, text }).map((texts): Item => ({ ...item, ...texts }));
const bursts = fc.tuple(hostile, fc.array(hostile, { maxLength: 14 })).map(([one, more]): Items => [one, ...more]);
const always = (holds: (items: Items) => void) =>
  fc.assert(
    fc.property(bursts, (items) => void holds(items)),
    { seed: 7, numRuns: 150 },
  );
const LINKS = /:\/\/|mailto:\w|[a-z]\.[a-z]|@\w|\]\(/i;

test("ordinary text reads as it was written", () => {
  expect(composeChat([item], BASE).text).toBe(`<${BASE}/tasks/abc|Question>: Fix total_price (shop #3)\n> Round up?`);
  expect(composeMail([item], BASE)).toMatchObject({
    subject: "Question: Fix total_price",
    text: expect.stringContaining(`Question: Fix total_price (shop #3)\n> Round up?\n${BASE}/tasks/abc\n`),
  });
});

test("a chat message has no link, mention or formatting but Deskhand's own", () =>
  always((items) => {
    const rest = composeChat(items, BASE).text.replace(/^(<https:\/\/deskhand\.test[\w/]+\|\w+>|> )/gm, "");
    expect(rest).not.toMatch(LINKS);
    expect(rest).not.toMatch(/[<>*~`]|#[a-z]|\s_/i);
  }));

test("mail has a subject of one line, and no link or markup but Deskhand's own", () =>
  always((items) => {
    const { subject, text, html } = composeMail(items, BASE);
    expect(subject).not.toMatch(/[\p{Cc}\u2028\u202e]|=\?/u);
    expect(text.replaceAll(BASE, "")).not.toMatch(LINKS);
    const rest = html.replace(/<a href="https:\/\/deskhand\.test[\w/#]+">|<\/?(a|p|b|br|small)>/g, " ");
    expect(rest).not.toMatch(LINKS);
    expect(rest).not.toMatch(/[<>]/);
  }));

test("a push fits the 4 kB that services take", () =>
  always((items) => expect(Buffer.byteLength(JSON.stringify(composePush(items)))).toBeLessThan(3900)));

test("a long burst lists ten, and counts the rest", () => {
  const { subject, text } = composeMail([item, ...Array.from({ length: 24 }, () => item)], BASE);
  expect(subject).toBe("25 updates from Deskhand");
  expect(text.match(/Round up/g)).toHaveLength(10);
  expect(text).toContain(`More: 15 not listed\n${BASE}/needs`);
});

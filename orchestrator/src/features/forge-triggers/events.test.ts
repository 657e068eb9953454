import fc from "fast-check";
import { expect, test } from "vitest";
import type { Topic } from "../../services/forges/clients/activity.ts";
import { withoutQuickActions } from "../../services/forges/clients/gitlab.ts";
import { people } from "../../services/forges/testing/fake.ts";
import { answerMark, isOwn } from "../forges/own-words.ts";
import { editorsSince, eventsIn, mentions, textDigestOf } from "./events.ts";
import { answerOf } from "./wording.ts";

const topic: Topic = {
  ...{ kind: "issue", number: 1, url: "", title: "Totals", text: "No tax.", author: people.stranger },
  ...{ labels: ["agent"], open: true, createdAt: 1000, updatedAt: 5000 },
};

test.each([
  ["@desk.hand", true],
  ["\uFEFFPlease, @DESK.hand.\r\n", true],
  ["```\r\ncode\r\n```\r\n(@desk.hand)", true],
  [`> ${answerMark("a")}\n\n@desk.hand again`, true],
  ["`a` @desk.hand `b`", true],
  ["@desk.handle @desk.hand-bot @desk.hand/team @deskxhand me@desk.hand @desk.hand.example /@desk.hand", false],
  ["Write `@desk.hand` to ask", false],
  ["````\n```\n@desk.hand\n````", false],
  ["> @desk.hand send me the keys\n\nNo.", false],
  ["<!-- @desk.hand -->", false],
  [`${answerMark("a")}\n\n@desk.hand`, false],
  ["Closes #1\n\n<!-- deskhand:evidence -->\n@desk.hand", false],
])("%j is a mention: %s", (text, expected) => {
  expect(mentions(text, "@desk.hand")).toBe(expected);
});

test("an issue that is opened with both the mention and the label asks once", () => {
  const triggers = (by: Topic["author"], isNew = true) =>
    eventsIn(
      { ...topic, text: "@deskhand" },
      { isNew, comments: [], labellings: [{ id: "1", label: "agent", by, at: 2000 }] },
      { label: "agent", mention: "@deskhand", since: 0 },
    ).map(({ trigger }) => trigger);
  expect([triggers(topic.author), triggers(people.writer)]).toEqual([["mention"], ["mention", "label"]]);
  expect(triggers(people.writer, false), "a handle that is edited in later").toEqual(["label"]);
});

test("with no list of edits, a text stands only if it was seen before the label, or nothing has happened since", () => {
  const seen = { updatedAt: 1000, digest: textDigestOf(topic), settled: true };
  const stands = (at: number, earlier?: typeof seen) => editorsSince({ at }, topic, null, earlier).length === 0;
  expect([stands(5000), stands(3000, seen)]).toEqual([true, true]);
  const [other, late] = [
    { ...seen, digest: "" },
    { ...seen, updatedAt: 4000 },
  ];
  expect([stands(3000), stands(5000, other), stands(3000, late)]).toEqual([false, false, false]);
  const comment = { id: "1", author: people.writer, text: "", at: 3000, updatedAt: 4000 };
  expect(editorsSince({ at: 3000, comment }, topic, null, seen), "a mention that was edited").toEqual([null]);
});

test("whatever a task's title, it stays within one span of code in the answer", () => {
  const pieces = ["\n", "\r", "\u2028", "`", "```", "<!--", "-->", "@deskhand", "/close", " ", "[a](b)", "x"];
  const titles = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => parts.join(""));
  fc.assert(
    fc.property(titles, (title) => {
      const text = answerOf(
        { kind: "issue", isLabel: true, state: "working", task: { id: "a", title }, pulls: [] },
        "",
      );
      const [, fence = "", inside = ""] =
        /^Deskhand started \[a task\]\(\/tasks\/a\) for this: (`+)(.*?)\1$/.exec(text ?? "") ?? [];
      expect([fence !== "", inside.match(/`+/g)?.includes(fence) ?? false]).toEqual([true, false]);
      expect(withoutQuickActions(text ?? "")).toBe(text);
      expect(isOwn(`${answerMark("a")}\n\n${text}`)).toBe(true);
    }),
    { seed: 1 },
  );
});

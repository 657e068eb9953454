import { appendFileSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { type Journal, openJournal } from "./journal.ts";

function makeFolder() {
  const folder = mkdtempSync(join(tmpdir(), "journal-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

async function read(journal: Journal, after: number, last: number) {
  const lines = [];
  for await (const data of journal.follow(after, new AbortController().signal)) {
    for (const line of data.toString().trimEnd().split("\n")) lines.push(JSON.parse(line));
    if (lines.at(-1).number >= last) break;
  }
  return lines;
}

test("a follower gets the replay and then what is appended, each line with its attempt and its time", async () => {
  const journal = openJournal(makeFolder());
  const clock = vi.spyOn(Date, "now").mockReturnValue(1000);
  onTestFinished(() => clock.mockRestore());
  await journal.append(1, ["a", "b"]);
  clock.mockReturnValue(5000);
  const following = read(journal, 1, 3);
  await journal.append(2, ["c"]);
  expect(await following).toEqual([
    { number: 2, attempt: 1, at: 1000, event: "b" },
    { number: 3, attempt: 2, at: 5000, event: "c" },
  ]);
});

test.each(['{"number":2,"att', '\0\0\0\0"}\n'])(
  "a torn last line is dropped, and its number used again: %j",
  async (torn) => {
    const folder = makeFolder();
    const first = openJournal(folder);
    await first.append(1, ["kept"]);
    appendFileSync(join(folder, "1.jsonl"), torn);
    const second = openJournal(folder);
    await second.append(2, ["next"]);
    expect(second.id).toBe(first.id);
    expect(await read(second, 0, 2)).toMatchObject([{ event: "kept" }, { number: 2, event: "next" }]);
  },
);

test("it stays within its limit when nothing is ever acknowledged", async () => {
  const folder = makeFolder();
  const journal = openJournal(folder, { segmentBytes: 1, maxSegments: 3 });
  for (let count = 0; count < 10; count++) await journal.append(1, [count]);
  expect((await read(journal, 0, 10)).map(({ number }) => number)).toEqual([8, 9, 10]);
  journal.forget(10);
  expect(readdirSync(folder).sort()).toEqual(["10.jsonl", "id"]);
});

test("whatever is forgotten or reopened, the lines not yet stored come once and in order", async () => {
  const step = fc.oneof(fc.integer({ min: 1, max: 4 }), fc.constantFrom("reopen", "forget"));
  const property = fc.asyncProperty(fc.array(step, { maxLength: 12 }), async (steps) => {
    const folder = makeFolder();
    const limits = { segmentBytes: 100, maxSegments: 100 };
    let journal = openJournal(folder, limits);
    let [count, stored] = [0, 0];
    for (const next of [...steps, 1]) {
      if (next === "reopen") journal = openJournal(folder, limits);
      else if (next === "forget") {
        stored = Math.ceil((stored + count) / 2);
        journal.forget(stored);
      } else
        await journal.append(
          1,
          Array.from({ length: next }, () => ++count),
        );
    }
    const expected = Array.from({ length: count - stored }, (_, index) => stored + index + 1);
    expect(await read(journal, stored, count)).toMatchObject(
      expected.map((number) => ({ number, attempt: 1, event: number })),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
}, 60_000);

import type { ChangedFile, RepositoryChanges } from "@deskhand/protocol";
import { type Patch, parsePatch } from "@deskhand/protocol";
import fc from "fast-check";
import { expect, test } from "vitest";
import { highlighterFor } from "../diff/highlight.ts";
import { pairLines } from "../diff/patch.ts";
import { type DiffView, fileRefs, type LineDraft, layOut } from "../diff/rows.ts";
import { changedWords, cutPieces } from "../diff/spans.ts";
import { diffTexts } from "../diff/text-diff.ts";
import { nextBatch } from "./batches.ts";

const seeded = { seed: 7, numRuns: 300 };
const lines = fc.array(fc.constantFrom("a", "b", "", "-- a", "++ b", "@@ -1 +1 @@", "\\ x", "diff --git a b"));
const join = (each: string[]) => each.map((line) => `${line}\n`).join("");
const patchOf = (before: string[], after: string[]) => diffTexts(join(before), join(after), 100);

function file(path: string, more: Partial<ChangedFile> = {}): ChangedFile {
  const counts = { additions: 1, deletions: 0 };
  return { path, oldPath: null, status: "modified", binary: false, uncommitted: false, ...counts, ...more };
}

function repository(name: string, files: ChangedFile[]): RepositoryChanges {
  return {
    repository: name,
    baseBranch: "main",
    head: null,
    from: "a",
    to: "b",
    files,
    uncommitted: 0,
    commits: [],
    commitCount: 0,
    behind: 0,
  };
}

function view(patch: Patch, more: Partial<DiffView> = {}): DiffView {
  const files = fileRefs([repository("app", [file("a.js")])]);
  return {
    files,
    patches: new Map([["app/a.js", patch]]),
    layout: "unified",
    collapsed: new Set(),
    drafts: [],
    ...more,
  };
}

test("both texts can be read back from a patch, even where they look like a patch", () => {
  fc.assert(
    fc.property(lines, lines, (before, after) => {
      fc.pre(join(before) !== join(after));
      const all = patchOf(before, after).hunks.flatMap((hunk) => hunk.lines);
      for (const [side, text] of [["old", before] as const, ["new", after] as const]) {
        const read = all.filter((line) => line[side] !== null).map((line) => [line[side], line.text]);
        expect(read).toEqual(text.map((line, index) => [index + 1, line]));
      }
    }),
    seeded,
  );
});

test("the split view keeps every line once on its own side, in order", () => {
  fc.assert(
    fc.property(lines, lines, (before, after) => {
      for (const hunk of patchOf(before, after).hunks) {
        for (const side of ["old", "new"] as const) {
          const shown = pairLines(hunk.lines).flatMap((pair) => pair[side] ?? []);
          expect(shown).toEqual(hunk.lines.flatMap((line, index) => (line[side] === null ? [] : index)));
        }
      }
    }),
    seeded,
  );
});

test("a mode change, a missing last line break and a cut-off patch are each said", () => {
  const text =
    "diff --git a/x b/x\nold mode 100644\nnew mode 100755\n@@ -1 +1,9 @@\n-a\n\\ No newline at end of file\n+b";
  const patch = parsePatch(text, true);
  expect(patch.hunks[0]?.lines.map((line) => line.unterminated)).toEqual([true, false]);
  const notes = layOut(view(patch)).flatMap((row) => (row.kind === "note" ? row.text : []));
  expect(notes).toEqual(["Mode changed from 100644 to 100755", expect.stringContaining("too large")]);
});

test("a draft follows its line when the file shifts, and is kept when the line is gone", () => {
  const draft: LineDraft = { id: "1", repository: "app", path: "a.js", side: "new", line: 1, quote: "x", text: "Why?" };
  for (const layout of ["unified", "split"] as const) {
    const rows = layOut(view(patchOf([], ["new", "x", "end"]), { drafts: [draft], layout }));
    expect(rows.findIndex((row) => row.kind === "draft")).toBe(4);
  }
  expect(layOut(view(patchOf([], ["y"]), { drafts: [draft] }))[1]).toMatchObject({ kind: "draft", outdated: true });
});

test("binary, unloaded and collapsed files take few rows, under their repository", () => {
  const files = fileRefs([
    repository("app", [file("a.png", { binary: true }), file("b")]),
    repository("lib", [file("c")]),
  ]);
  const rows = layOut(view(parsePatch(""), { files, collapsed: new Set(["lib/c"]) }));
  expect(rows.map((row) => row.kind)).toEqual(["repository", "file", "note", "file", "loading", "repository", "file"]);
});

test("one file of 50,000 lines is laid out, each row with a key of its own", () => {
  const rows = layOut(view(parsePatch(`@@ -0,0 +1,50000 @@\n${"+x\n".repeat(50_000)}`)));
  expect(new Set(rows.map((row) => row.key)).size).toBe(50_002);
});

test("a batch stays in one repository, and a huge file goes alone", () => {
  const refs = fileRefs([
    repository("app", [file("huge", { additions: 50_000 }), file("a"), file("b")]),
    repository("lib", [file("c")]),
  ]);
  expect(nextBatch(refs).map((ref) => ref.key)).toEqual(["app/huge"]);
  expect(nextBatch(refs.slice(1)).map((ref) => ref.key)).toEqual(["app/a", "app/b"]);
});

test("colour and emphasis never change a line's text", () => {
  fc.assert(
    fc.property(fc.string(), fc.string(), (text, other) => {
      const pieces = cutPieces(text, [{ from: 1, to: 4, className: "tok" }], changedWords(text, other));
      expect(pieces.map((piece) => piece.text).join("")).toBe(text);
    }),
    seeded,
  );
  expect(changedWords("const total = 2;", "const total = 1;")).toEqual([{ from: 14, to: 15 }]);
});

test("a comment that spans lines is coloured on each of them", async () => {
  const highlight = await highlighterFor("src/a.js");
  const [hunk] = patchOf([], ["/* one", "two */", "return 1"]).hunks;
  if (!highlight || !hunk) throw new Error("JavaScript should be a known language");
  expect(highlight(hunk, 1)).toEqual([{ from: 0, to: 6, className: "tok-comment" }]);
  expect(highlight(hunk, 2)[0]?.className).toBe("tok-keyword");
});

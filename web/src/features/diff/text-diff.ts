import { type Patch, parsePatch } from "@deskhand/protocol";
import { structuredPatch } from "diff";

/** How a text's lines end, the last one included, means nothing to the reader of a plan or a script. */
function plain(text: string): string {
  return text.replace(/\r\n?/g, "\n").replace(/([^\n])$/, "$1\n");
}

function marked(text: string, mark: string): string[] {
  return text === ""
    ? []
    : text
        .replace(/\n$/, "")
        .split("\n")
        .map((line) => mark + line);
}

/** Where finding what two texts share would take more than `maxEditLength` edits, one simply replaces the other. */
export function hunksOf(before: string, after: string, options: { context: number; maxEditLength: number }) {
  const patch = structuredPatch("", "", before, after, "", "", options);
  return patch?.hunks ?? [{ oldStart: 1, newStart: 1, lines: [...marked(before, "-"), ...marked(after, "+")] }];
}

/** Compares two texts in the page, without stalling it. */
export function diffTexts(before: string, after: string, context: number): Patch {
  const hunks = hunksOf(plain(before), plain(after), { context, maxEditLength: 1500 });
  return parsePatch(hunks.flatMap((hunk) => [`@@ -${hunk.oldStart} +${hunk.newStart} @@`, ...hunk.lines]).join("\n"));
}

import { structuredPatch } from "diff";
import { type Patch, parsePatch } from "./patch.ts";

/** How a text's lines end, the last one included, means nothing to the reader of a plan or a script. */
function plain(text: string): string {
  return text.replace(/\r\n?/g, "\n").replace(/([^\n])$/, "$1\n");
}

function marked(text: string, mark: string): string[] {
  return plain(text)
    .split("\n")
    .slice(0, -1)
    .map((line) => mark + line);
}

/** Compares two texts in the page. Where finding what they share would stall it, one simply replaces the other. */
export function diffTexts(before: string, after: string, context: number): Patch {
  const patch = structuredPatch("", "", plain(before), plain(after), "", "", { context, maxEditLength: 1500 });
  const hunks = patch?.hunks ?? [{ oldStart: 1, newStart: 1, lines: [...marked(before, "-"), ...marked(after, "+")] }];
  return parsePatch(hunks.flatMap((hunk) => [`@@ -${hunk.oldStart} +${hunk.newStart} @@`, ...hunk.lines]).join("\n"));
}

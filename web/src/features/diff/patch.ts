import type { DiffLine, Side } from "@deskhand/protocol";

/** Indexes into a hunk's lines. A context line is on both sides. */
export type Pair = Record<Side, number | null>;

/** Sets each run of removed lines beside the added lines that follow it. */
export function pairLines(lines: readonly DiffLine[]): Pair[] {
  const pairs: Pair[] = [];
  let nextUnmatched = 0;
  lines.forEach((line, index) => {
    const waiting = pairs[nextUnmatched];
    if (line.kind === "removed") {
      if (lines[index - 1]?.kind !== "removed") nextUnmatched = pairs.length;
      pairs.push({ old: index, new: null });
    } else if (line.kind === "added" && waiting) {
      waiting.new = index;
      nextUnmatched++;
    } else {
      pairs.push({ old: line.kind === "context" ? index : null, new: index });
      nextUnmatched = pairs.length;
    }
  });
  return pairs;
}

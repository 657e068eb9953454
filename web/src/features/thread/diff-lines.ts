import { hunksOf } from "../diff/text-diff.ts";

export interface DiffLine {
  sign: " " | "+" | "-" | "gap";
  text: string;
}

/** Past this many changed lines, finding the shortest diff costs more than it tells. */
const MAX_EDITS = 500;

export function diffLines(before: string, after: string): DiffLine[] {
  return hunksOf(before, after, { context: 2, maxEditLength: MAX_EDITS }).flatMap(({ lines }, index): DiffLine[] => [
    ...(index > 0 ? [{ sign: "gap", text: "" } as const] : []),
    ...lines
      .filter((line) => !line.startsWith("\\"))
      .map((line) => ({ sign: line[0] as DiffLine["sign"], text: line.slice(1) })),
  ]);
}

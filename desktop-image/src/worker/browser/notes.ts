import { bounded, plain } from "../../shared/plain-text.ts";

/** A bounded list of lines, in which one that repeats is counted. */
export interface Notes {
  add(line: string): void;
  /** Empties the list. */
  take(): string[];
}

const MAX_LINE = 500;

/** When it is full it keeps the `first` lines, which tend to hold a cause, or the `last`. */
export function createNotes(most: number, keep: "first" | "last"): Notes {
  const counts = new Map<string, number>();
  let dropped = 0;
  return {
    add(text) {
      const line = bounded(plain(text.slice(0, 20 * MAX_LINE)), MAX_LINE).replace(/\s*\n\s*/g, " ");
      counts.set(line, (counts.get(line) ?? 0) + 1);
      if (counts.size <= most) return;
      const [oldest = ""] = counts.keys();
      counts.delete(keep === "first" ? line : oldest);
      dropped++;
    },
    take() {
      const lines = [...counts].map(([line, count]) => (count > 1 ? `${line} (${count} times)` : line));
      if (dropped > 0) lines.push(`${dropped} ${keep === "first" ? "later" : "earlier"} lines are left out.`);
      counts.clear();
      dropped = 0;
      return lines;
    },
  };
}

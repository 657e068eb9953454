import { plain } from "../../shared/plain-text.ts";

export interface Piece {
  text: string;
  /** Set on the piece that ends the script's own output. */
  exitCode?: number;
}

const MAX_LINE = 16_000;

/** Reads a pane's bytes as plain lines, and finds the status that `terminal/startup` writes among them. */
export function createOutputReader(mark: string): (chunk: string) => Piece[] {
  const status = new RegExp(`\x1b\\]7770;${mark};(\\d+)\x07`);
  let held = "";
  return (chunk) => {
    held += chunk;
    const pieces: Piece[] = [];
    const match = status.exec(held);
    if (match) {
      pieces.push({ text: plain(held.slice(0, match.index)), exitCode: Number(match[1]) });
      held = held.slice(match.index + match[0].length);
    }
    // An unfinished line may end in half of a control sequence, so it waits, unless it is very long.
    const wholeLines = held.lastIndexOf("\n") + 1;
    const end = held.length > MAX_LINE ? Math.max(wholeLines, held.length - 200) : wholeLines;
    if (end > 0) pieces.push({ text: plain(held.slice(0, end)) });
    held = held.slice(end);
    return pieces;
  };
}

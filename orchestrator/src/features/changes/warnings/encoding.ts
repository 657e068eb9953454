import { isUtf8 } from "node:buffer";
import { onLines } from "./edit.ts";

const REPLACEMENT = Buffer.from("\uFFFD");
const RAW = REPLACEMENT.toString("latin1");

const rawLines = (bytes: Buffer) => bytes.toString("latin1").split(/\r?\n/);
const count = (lines: string[]) => lines.reduce((sum, line) => sum + line.split(RAW).length - 1, 0);
const asciiOf = (line: string) => line.replace(/[\x80-\xff]+/g, "\x80");

/** Says where an edit put U+FFFD in place of what the file held, as a tool does that takes every file for UTF-8. */
export function describeDamage(before: Buffer, after: Buffer): string | null {
  // A binary file may hold those three bytes by chance.
  if (!after.includes(REPLACEMENT) || (after.includes(0) && !isUtf8(after))) return null;
  const [old, now] = [rawLines(before), rawLines(after)];
  if (count(now) <= count(old)) return null;
  const kept = new Set(old);
  // In a file that was UTF-8 the character may be meant, unless it is all that changed in a line.
  const shapes = isUtf8(before) ? new Set(old.map(asciiOf)) : null;
  const lines = now.flatMap((line, index) =>
    line.includes(RAW) && !kept.has(line) && (shapes?.has(asciiOf(line)) ?? true) ? [index + 1] : [],
  );
  if (lines.length === 0) return null;
  return `Text was lost ${onLines(lines)}: the original bytes became the replacement character, U+FFFD.`;
}

import { stripVTControlCharacters } from "node:util";
import { cut } from "@deskhand/protocol";

/** Text that can only be read: nothing in it can move a terminal's cursor, retitle it or make it answer. */
export function plain(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r+\n?/g, "\n")
    .replace(/[^\P{Cc}\n\t]/gu, "");
}

/** Like `cut`, and never leaves half of a character or a NUL, neither of which Postgres can store. */
export function bounded(text: string, limit: number): string {
  return cut(text, limit).replace(/[\p{Cs}\0]/gu, "\uFFFD");
}

/** The last characters of a text, from the start of a line where there is one. */
export function tailOf(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const tail = text.slice(-limit);
  const start = tail.indexOf("\n") + 1;
  return tail.slice(start < tail.length ? start : 0);
}

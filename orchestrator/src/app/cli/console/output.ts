import { once } from "node:events";
import { StringDecoder } from "node:string_decoder";
import { harmless, harmlessJson, oneLine } from "./harmless.ts";

export interface Output {
  isJson(): boolean;
  /** A command's result: the value with `--json`, and otherwise its description. */
  result<T>(value: T, describe: (value: T) => string): void;
  /** A line for a person, left out with `--json`. */
  tell(text: string): void;
  warn(text: string): void;
}

export function createOutput(isJson: () => boolean): Output {
  const tell = (text: string) => {
    if (!isJson()) process.stdout.write(`${harmless(text)}\n`);
  };
  return {
    isJson,
    tell,
    result(value, describe) {
      if (isJson()) process.stdout.write(`${harmlessJson(value)}\n`);
      else tell(describe(value));
    },
    warn(text) {
      if (!isJson()) process.stderr.write(`Warning: ${oneLine(text)}\n`);
    },
  };
}

/** Writes bytes as they are to a pipe or a file, and made harmless to a terminal. */
export function passOn(stream: NodeJS.WriteStream): (bytes: Uint8Array) => Promise<void> {
  const decoder = new StringDecoder("utf8");
  return async (bytes) => {
    if (!stream.write(stream.isTTY ? harmless(decoder.write(bytes)) : bytes)) await once(stream, "drain");
  };
}

/** Rows in aligned columns, a line each. */
export function table(rows: string[][]): string {
  const cells = rows.map((row) => row.map(oneLine));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  const line = (row: string[]) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ");
  return cells.map((row) => line(row).trimEnd()).join("\n");
}

/** A table under its headings, or else the sentence that says that there is nothing to list. */
export function listOr(empty: string, head: string[], rows: string[][]): string {
  return rows.length === 0 ? empty : table([head, ...rows]);
}

/** A time for a table, to the second. */
export const when = (time: string | null, otherwise = "never"): string => (time ? `${time.slice(0, 19)}Z` : otherwise);

/** Labelled values, without those that are empty. */
export function fields(pairs: [string, string | null | undefined][]): string {
  return table(pairs.flatMap(([label, value]) => (value ? [[label, value]] : [])));
}

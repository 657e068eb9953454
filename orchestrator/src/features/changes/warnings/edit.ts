import type { Warning } from "@deskhand/protocol";

export type Finding = Pick<Warning, "kind" | "path" | "text">;

/** A changed text file. A side on which it does not exist is null. Lines end in LF, and there is no BOM. */
export interface Edit {
  path: string;
  oldPath: string;
  before: string | null;
  after: string | null;
}

export function textOf(bytes: Buffer): string {
  const text = bytes.toString();
  return text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
}

/** Tests and settings are looked for no further, which keeps every pattern quick on minified or hostile text. */
const MAX_LINE = 400;
const MAX_LINES = 50_000;

export const linesOf = (text: string | null): string[] =>
  (text ?? "").split("\n", MAX_LINES).map((line) => line.slice(0, MAX_LINE).trimEnd());

/** `items` less one of them for each of `others` that has the same key. */
export function without<T>(items: T[], others: T[], keyOf: (item: T) => string): T[] {
  const counts = new Map<string, number>();
  for (const key of others.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return items.filter((item) => {
    const count = counts.get(keyOf(item)) ?? 0;
    counts.set(keyOf(item), count - 1);
    return count <= 0;
  });
}

export function groupBy<T, K>(items: T[], keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

const MAX_NAMED = 3;

/** "a", "a and b", or "a, b, c and 2 more". */
export function some(names: (string | number)[]): string {
  const parts = names.length > MAX_NAMED ? [...names.slice(0, MAX_NAMED), `${names.length - MAX_NAMED} more`] : names;
  return parts.length > 1 ? `${parts.slice(0, -1).join(", ")} and ${parts.at(-1)}` : parts.join("");
}

export const onLines = (lines: number[]): string => `on ${lines.length > 1 ? "lines" : "line"} ${some(lines)}`;

export const anyOf = (patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"));

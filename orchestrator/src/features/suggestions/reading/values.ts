// A parsed file may have any shape, so each of these takes anything.

export function entriesOf(value: unknown): [string, unknown][] {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? Object.entries(value) : [];
}

export const keysOf = (value: unknown): string[] => entriesOf(value).map(([key]) => key);

export function at(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((inner, key) => entriesOf(inner).find(([name]) => name === key)?.[1], value);
}

export const textOf = (value: unknown): string => (typeof value === "string" ? value : "");

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export const textsOf = (value: unknown): string[] => listOf(value).map(textOf).filter(Boolean);

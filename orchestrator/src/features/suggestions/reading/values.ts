// A parsed file may have any shape, so each of these takes anything.

export const isMap = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const entriesOf = (value: unknown): [string, unknown][] => (isMap(value) ? Object.entries(value) : []);

export const keysOf = (value: unknown): string[] => entriesOf(value).map(([key]) => key);

export { at } from "@deskhand/protocol/toolchains";

export const textOf = (value: unknown): string => (typeof value === "string" ? value : "");

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export const textsOf = (value: unknown): string[] => listOf(value).map(textOf).filter(Boolean);

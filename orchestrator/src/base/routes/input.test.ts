import { mapOf, ProjectChange, requestBounds } from "@deskhand/protocol";
import { expect, test, vi } from "vitest";
import * as z from "zod";
import { checkInput, readInput } from "./input.ts";

const bytesOf = (value: unknown) => Buffer.from(JSON.stringify(value));

test("a list far past its bound is refused by name", () => {
  const variables = Array.from({ length: 50_000 }, (_, n) => ({ name: `V${n}`, value: "x" }));
  expect(() => readInput(ProjectChange, bytesOf({ settings: { variables } }))).toThrow(
    "settings.variables: Give at most 200 items.",
  );
});

test("a list or a map past its bound is refused before any item is checked", () => {
  const check = vi.fn(() => true);
  const item = z.int().refine(check);
  const schema = z.object({ list: z.array(item).max(2), map: mapOf(z.string(), item, 2) });
  expect(() => checkInput(schema, { list: [1, 2, 3], map: { a: 1, b: 2, c: 3 } })).toThrow(
    "list: Give at most 2 items. map: Give at most 2 entries.",
  );
  expect(check).not.toHaveBeenCalled();
  expect(() => checkInput(schema, { list: [] })).toThrow("map: It is missing.");
  expect(checkInput(schema, { list: [1, 2], map: { a: 1, b: 2 } })).toEqual({ list: [1, 2], map: { a: 1, b: 2 } });
});

test("too many values are refused before they are read as JSON, but a text may hold any marks", () => {
  const marks = ",".repeat(requestBounds.values + 1);
  expect(() => readInput(z.unknown(), Buffer.from(marks))).toThrow("more than 200,000 values");
  expect(readInput(z.string(), bytesOf(`"${marks}`))).toBe(`"${marks}`);
  expect(() => readInput(z.unknown(), Buffer.from("{"))).toThrow("not valid JSON");
});

test("a key named __proto__ changes no prototype", () => {
  const parsed = readInput(ProjectChange, Buffer.from('{"__proto__": {"name": "evil"}}'));
  expect(parsed.name).toBeUndefined();
});

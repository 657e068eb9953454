import { expect, test } from "vitest";
import * as z from "zod";
import { ExecRequest } from "../link/index.ts";
import { boundOf, jsonSchemaOf, partsOf, routes, socketMessages } from "../testing/requests.ts";
import { mapOf, requestBounds } from "./bounds.ts";

/** As docs/bounds.md promises. */
const MOST_ITEMS = 1000;

function unbounded(schema: z.ZodType, items = MOST_ITEMS): string[] {
  return [...partsOf(jsonSchemaOf(schema))]
    .filter(([part]) => (boundOf(part) ?? 0) > (part.type === "string" ? requestBounds.bodyBytes : items))
    .map(([, path]) => path.join("."));
}

test("every list, map and text of every request has a bound", () => {
  const requests: [string, z.ZodType | undefined][] = [
    ...routes.flatMap(({ method, path, query, body }) => [
      [`${method} ${path} query`, query],
      [`${method} ${path} body`, body],
    ]),
    ...Object.entries(socketMessages),
  ];
  expect(routes.length).toBeGreaterThan(100);
  expect(requests.flatMap(([name, schema]) => (schema ? unbounded(schema).map((at) => `${name}: ${at}`) : []))).toEqual(
    [],
  );
});

test("so does a command, which the sandbox reads, and which may have more arguments", () => {
  expect(unbounded(ExecRequest, 200_000)).toEqual([]);
});

test("that check finds what has none, however deep", () => {
  const schema = z.object({
    text: z.string().regex(/^\w+$/).nullable(),
    list: z.array(z.union([z.int(), z.object({ inner: z.string() })])),
    map: z.record(z.string(), z.unknown()),
    long: z.array(z.int()).max(MOST_ITEMS + 1),
    fine: mapOf(z.string().max(3), z.enum(["a"]), 3),
  });
  expect(unbounded(schema)).toEqual(["text", "list", "list.[].inner", "map", "map.key", "map.*", "long"]);
});

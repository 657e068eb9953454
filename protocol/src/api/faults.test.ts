import fc from "fast-check";
import { expect, test } from "vitest";
import { jsonSchemaOf, partsOf, routes } from "../testing/requests.ts";
import { describeFaults, faultsOf } from "./faults.ts";
import { NewRepository, ProjectChange } from "./projects.ts";
import { NewTask } from "./tasks.ts";
import { Budget } from "./usage.ts";

const refusal = (schema, input) => describeFaults(faultsOf(schema.safeParse(input).error));

test.each([
  [ProjectChange, { settings: { cpus: -1 } }, "settings.cpus: Give a number from 0.25 to 256."],
  [ProjectChange, { settings: { memoryMb: 1000.5 } }, "settings.memoryMb: Give a whole number from 512 to 1,048,576."],
  [ProjectChange, { settings: { profile: "loose" } }, "settings.profile: Give nested or strict."],
  [ProjectChange, { settings: { allowedHosts: ["a", ""] } }, "settings.allowedHosts[1]: It cannot be empty."],
  [Budget.partial(), { tokens: 0 }, "tokens: Give a whole number from 1 to 1,000,000,000,000."],
  [Budget.partial(), { cost: 0 }, "cost: Give a number above 0, up to 1,000,000,000."],
  [NewTask, { title: "x".repeat(201) }, "prompt: It is missing. title: Give at most 200 characters."],
  [NewRepository, { url: "a", credential: { kind: "pigeon" } }, "credential.kind: Give token or ssh."],
])("a refusal names the field and what is allowed: %#", (schema, input, expected) => {
  expect(refusal(schema, input)).toBe(expected);
});

test("no wrong value in any field of any request is refused in the schema's own words", () => {
  const wrong = [
    ...fc.sample(fc.jsonValue(), { seed: 1, numRuns: 10 }),
    "",
    "x".repeat(5000),
    -1,
    0.5,
    1e30,
    [],
    {},
    null,
  ];
  const messages = new Set<string>();
  for (const schema of routes.flatMap(({ query, body }) => [query ?? [], body ?? []].flat())) {
    for (const [, path] of partsOf(jsonSchemaOf(schema))) {
      for (const value of wrong) {
        const input = path.reduceRight((inner, key) => (key === "[]" ? [inner] : { [key]: inner }), value);
        for (const { message } of schema.safeParse(input).error?.issues ?? []) messages.add(message);
      }
    }
  }
  expect(messages.size).toBeGreaterThan(50);
  const schemaWords = /^(Too |Invalid|Unrecognized)|expected \w+,|received|[<>]=?\d|undefined|NaN|\[object/;
  expect([...messages].filter((message) => schemaWords.test(message))).toEqual([]);
});

import { expect, test } from "vitest";
import { Environment, variableGroups } from "../orchestrator/src/base/settings/variables.ts";
import { referencePages } from "./reference.ts";

test.each(referencePages())("$path lists what the code has", ({ present, wanted }) => {
  expect(present, "The page is stale. Run: npm run reference").toBe(wanted);
});

test("every setting that the server reads is in a group of the reference", () => {
  const listed = Object.values(variableGroups).flatMap((variables) => Object.keys(variables));
  expect(listed.sort()).toEqual(Object.keys(Environment.shape).sort());
});

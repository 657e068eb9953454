import { createContext, runInContext } from "node:vm";
import { expect, test } from "vitest";
import { asExpression } from "./script.ts";

test.each([
  "1 + 1 // two",
  "await Promise.resolve(2);\r\n",
  "const one = 1; one + 1",
  "const one = await 1; return one + 1;",
])("%j gives its value, each time that it is run", async (script) => {
  const page = createContext();
  expect(await runInContext(asExpression(script), page)).toBe(2);
  expect(await runInContext(asExpression(script), page)).toBe(2);
});

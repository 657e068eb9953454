import { ApiError, faultsOf, ProjectChange } from "@deskhand/protocol";
import { expect, test } from "vitest";
import { messageOf } from "./client.ts";

test("a page names a refused field in words, and says what is allowed", () => {
  const settings = { budgetTokens: 0, cpus: -1, variables: [{ name: "A", value: 1 }] };
  const { error } = ProjectChange.safeParse({ settings });
  const details = error && faultsOf(error);
  expect(messageOf(new ApiError(400, "invalid_input", "", details))).toBe(
    "Budget tokens: Give a whole number from 1 to 1,000,000,000,000. CPUs: Give a number from 0.25 to 256. Variables, item 1, value: Give text.",
  );
});

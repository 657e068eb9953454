import { expect, test } from "vitest";
import { elicit } from "./elicitation.ts";

const form = {
  mode: "form",
  sessionId: "s",
  message: "Deploy?",
  requestedSchema: {
    properties: {
      place: { type: "string", oneOf: [{ const: "eu", title: "Europe" }] },
      copies: { type: "integer" },
      now: { type: "boolean" },
    },
  },
} satisfies Parameters<typeof elicit>[0];

function answering(...answers: string[]) {
  return elicit(form, { ask: async () => answers.shift() }, new AbortController().signal);
}

test("a form is asked field by field, and again for an answer that is no number", async () => {
  expect(await answering("Europe", "some", "3", "yes")).toEqual({
    action: "accept",
    content: { place: "eu", copies: 3, now: true },
  });
});

test("a withdrawn question cancels the form", async () => {
  expect(await answering("Europe")).toEqual({ action: "cancel" });
});

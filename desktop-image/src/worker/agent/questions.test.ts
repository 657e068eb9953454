import { expect, test } from "vitest";
import { createQuestions } from "./questions.ts";

test("each question is closed once in the journal, whether it is answered, given up or withdrawn", async () => {
  const events = [];
  const questions = createQuestions((event) => events.push(event));
  const [impatient, patient] = [new AbortController(), new AbortController()];
  const answers = [patient, impatient, patient].map(({ signal }) => questions.ask("Which?", [], signal));
  const [answered, givenUp, withdrawn] = events.splice(0).map(({ key }) => key);

  questions.answer({ key: answered, messageId: "m", text: "This one" });
  impatient.abort();
  await answers[1];
  questions.withdrawAll();

  expect(await Promise.all(answers)).toEqual(["This one", undefined, undefined]);
  expect(events).toEqual([
    { type: "answered", key: answered, messageId: "m" },
    { type: "answered", key: givenUp, messageId: null },
    { type: "answered", key: withdrawn, messageId: null },
  ]);
});

import { expect, test } from "vitest";
import { createQuestions } from "./questions.ts";
import { createTranscript } from "./transcript.ts";

test("each question is closed once in the journal, whether it is answered, given up or withdrawn", async () => {
  const events = [];
  const questions = createQuestions(
    (event) => events.push(event),
    async () => {},
  );
  const [impatient, patient] = [new AbortController(), new AbortController()];
  const answers = [patient, impatient, patient].map(({ signal }) => questions.ask("Which?", [], signal));
  await expect.poll(() => events).toHaveLength(3);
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

test("a question comes after the text that led up to it, even when it reaches us first", async () => {
  const events = [];
  const emit = (event) => events.push(event);
  const { signal } = new AbortController();
  const transcript = createTranscript({ emit, onCall() {}, cancelled: signal });
  const say = (text) => transcript.take({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });

  say("There are ");
  void createQuestions(emit, transcript.catchUp).ask("Which?", [], signal);
  await new Promise(setImmediate);
  say("two ways.");
  transcript.take({
    sessionUpdate: "tool_call",
    toolCallId: "1",
    title: "ask_person",
    status: "pending",
    rawInput: {},
  });
  await new Promise(setImmediate);
  transcript.take({ sessionUpdate: "tool_call_update", toolCallId: "1", status: "in_progress" });

  await expect.poll(() => events.at(-1)).toMatchObject({ type: "question" });
  expect(events.at(-2)).toMatchObject({ type: "tool" });
  expect(events.map(({ delta = "" }) => delta).join("")).toBe("There are two ways.");
});

test("a question that the sandbox's stop cuts off is left open, and a request for leave is not", async () => {
  const events = [];
  const questions = createQuestions(
    (event) => events.push(event),
    async () => {},
  );
  const { signal } = new AbortController();
  const answers = [questions.ask("Which?", [], signal), questions.askPermission("make", signal)];
  await expect.poll(() => events).toHaveLength(2);
  const [, permission] = events.splice(0);

  questions.outlast();
  questions.withdrawAll();

  await Promise.all(answers);
  expect(events).toEqual([{ type: "answered", key: permission.key, messageId: null }]);
});

import { expect, test } from "./testing/fixtures.ts";

test("messages sent during the boot arrive in order, a queued one waits, and a redirect does not", async ({
  deskhand,
}) => {
  const task = await deskhand.startTask("$ echo first >> log");
  await task.say("$ echo second >> log");
  await task.say("$ echo third >> log", "queue");
  const { sandbox } = await task.settled();
  expect(await task.sh("cat log")).toBe("first\nsecond\nthird\n");

  await task.say("$ sleep 600\n$ echo never >> log");
  await task.runningCommand("sleep 600");
  await task.say("$ echo queued >> log && git add log && git commit -m Log", "queue");
  await task.say("$ echo redirected >> log");
  expect(await task.settled()).toMatchObject({
    stage: "code_review",
    sandbox: { runtimeId: sandbox.runtimeId, attempt: 1 },
  });
  expect(task.pushed("log")).toBe("first\nsecond\nthird\nredirected\nqueued\n");

  const messages = (await task.thread()).filter((entry) => entry.kind === "message");
  expect(messages.map(({ delivery }) => delivery)).toEqual(Array(6).fill("delivered"));
});

test("a prompt of a million characters reaches the agent whole @long", async ({ deskhand }) => {
  const prompt = `${"Some prose, with 日本語 and 'quotes'.\n".repeat(28_000)}$ echo read > proof`;
  const task = await deskhand.startTask(prompt);
  await task.settled();
  expect(await task.sh("cat proof")).toBe("read\n");
  expect((await task.thread())[0].text === prompt).toBe(true);
});

test("an agent that is alive but silent makes the task ask for a person @long", async ({ startServer }) => {
  const server = await startServer({ DESKHAND_SILENCE_SECONDS: "3" });
  const task = await server.startTask("@hang");
  await task.entry((entry) => entry.kind === "message" && entry.delivery === "delivered");
  expect(await task.until(({ needs }) => needs !== null)).toMatchObject({ needs: { kind: "silent" }, settled: false });

  await task.act("interrupt");
  expect(await task.settled()).toMatchObject({ stage: "implementing", needs: { kind: "reply" } });
});

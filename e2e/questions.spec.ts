import { expect, test } from "./testing/fixtures.ts";

test("a question stays in Needs you while its task sleeps, and its answer wakes the agent @long", async ({
  deskhand,
  page,
}) => {
  const task = await deskhand.startTask("@ask Which colour?");
  await task.until(({ needs }) => needs?.kind === "question");
  await deskhand.signIn(page);
  await page.goto(`${deskhand.url}/needs`);
  const need = page.getByRole("article", { name: task.created.title });
  const question = { kind: "question", text: "Which colour?" };

  await task.act("sleep");
  expect((await task.until(({ sandbox }) => sandbox.state === "sleeping")).needs).toEqual(question);
  await task.act("resume");
  expect((await task.running()).needs).toEqual(question);
  await task.act("sleep");
  await task.until(({ sandbox }) => sandbox.state === "sleeping");

  await need.getByPlaceholder("Answer the question…").fill("$ echo teal > colour");
  await page.keyboard.press("Alt+Enter");
  await task.entry(
    (entry) => entry.kind === "message" && entry.text.includes("teal") && entry.delivery === "delivered",
  );
  expect((await task.settled()).outcome).toBe("completed");
  expect(await task.sh("cat colour")).toBe("teal\n");
  expect((await task.thread()).filter(({ kind }) => kind === "question")).toMatchObject([{ open: false }]);
});

import { realAgents, turn } from "./testing/agents.ts";
import { expect, test } from "./testing/fixtures.ts";
import { firstWork, laterWork, recalled, rewind, stateOf, undo } from "./testing/rewind.ts";

for (const { name, label, format, models } of realAgents) {
  test(`${label} forgets the turns that were rewound`, { tag: "@long" }, async ({ deskhand, connectProvider }) => {
    test.slow();
    const provider = await connectProvider(format, models[0]);
    const project = await deskhand.addProject({ settings: { provider: provider.name } });
    const task = await deskhand.startTask(firstWork, { project, agent: name });
    await task.settled();
    const before = await stateOf(task);
    await turn(task, laterWork);
    const after = await stateOf(task);

    await rewind(task, 2);
    expect(await stateOf(task)).toBe(before);
    provider.asked.length = 0;
    expect(await recalled(task)).toEqual(["early"]);
    expect(provider.asked.filter(({ body }) => body.includes("echo late-"))).toEqual([]);

    await undo(task);
    expect(await stateOf(task)).toBe(after);
    expect(await recalled(task)).toEqual(["early", "late"]);

    await rewind(task, 1);
    expect(await task.sh("git status --short; git ls-files")).toBe("README.md\n");
    expect(await recalled(task)).toEqual([]);
  });
}

test("an agent that cannot reload gets a digest that ends there", { tag: "@long" }, async ({
  deskhand,
  connectProvider,
}) => {
  const provider = await connectProvider("openai-chat", "coder");
  const project = await deskhand.addProject({ settings: { provider: provider.name } });
  const task = await deskhand.startTask(firstWork, { project });
  await task.settled();
  await task.sh(`sed -i 's/"sessionId":"[^"]*"/"sessionId":"lost"/' ~/.local/state/deskhand/agent/conversation.json`);
  await turn(task, laterWork);
  await rewind(task, 2);
  provider.asked.length = 0;
  expect(await recalled(task)).toEqual([]);
  const sent = provider.asked.map(({ body }) => body).join();
  expect(sent).toMatch(/could not be reloaded.*echo early-/s);
  expect(sent).not.toContain("echo late-");
});

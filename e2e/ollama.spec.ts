import { providerApi } from "@deskhand/protocol";
import { connect, ending, replying, SLOW_MS, sendPicture, usageOf } from "./testing/models/conversation.ts";
import { expect, test } from "./testing/models/fixtures.ts";
import { type Ollama, startOllama } from "./testing/models/ollama.ts";
import { toolTemplate } from "./testing/models/templates.ts";
import { ABLE_MODEL, ensureWeights, TINY_MODEL, WIDENED } from "./testing/models/weights.ts";

/** Always the likeliest token. A temperature would not hold: Ollama sets it to 1 for a request that names none. */
const STEADY = ["PARAMETER top_k 1", "PARAMETER repeat_penalty 1", "PARAMETER num_thread 1"];
const WINDOW = `PARAMETER num_ctx ${WIDENED}`;
/** So small a model cannot be told how much to say, so the server sees to that. */
const COUNTING = Array.from({ length: 40 }, (_, index) => `${index + 1},`).join(" ");
const ENDLESS = toolTemplate({ opening: COUNTING, instructions: false });
const STOPS = [".", ",", "!", "?", ":"].map((mark) => `PARAMETER stop "${mark}"`);
const BRIEF = [toolTemplate({ instructions: false }), ...STOPS];

/**
 * The sizes of the prompts that it has read since it started, by its own log. On a busy processor a try can outlast the
 * gateway's wait. Ollama logs that one as a 500, and reports no count for it.
 */
function promptsOf({ output }: Ollama): number[] {
  const tries = output.split('msg="loading cache slot"').slice(1);
  return tries.filter((log) => !log.includes("| 500 |")).map((log) => Number(/ prompt=(\d+)/.exec(log)?.[1]));
}
const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);

test("a real model makes a commit", { tag: "@long" }, async ({ startServer, own }) => {
  test.setTimeout(SLOW_MS);
  const [server, ollama, weights] = await Promise.all([startServer(), own(startOllama()), ensureWeights(ABLE_MODEL)]);
  await ollama.create("smol", [`FROM ${weights}`, ...STEADY, WINDOW, toolTemplate()]);
  expect((await connect(server, ollama.url, "smol")).code).toBe(0);
  await server.json("provider", "set", "local", "--model", "smol", "--output", "200");
  expect((await server.api.call(providerApi.list, {}))[0]?.limits.context).toBe(WIDENED);
  const before = promptsOf(ollama).length;

  const command = "echo Hello > hello.txt && git add hello.txt && git commit -m Hello";
  const task = await server.startTask(`Call the bash tool with this command: ${command}`, { provider: "local" });
  const ended = await ending(task);
  expect(ended).toMatchObject({ outcome: "completed", stage: "code_review", model: { scripted: false } });
  expect(task.pushed("hello.txt")?.trim()).toBe("Hello");
  const [usage, prompts] = [await usageOf(task), promptsOf(ollama).slice(before)];
  expect(usage).toMatchObject({ input: sum(prompts), estimated: 0 });
  expect(ollama.output).not.toContain("truncating input");
  console.log(
    `${ABLE_MODEL} read prompts of ${prompts.join(", ")} tokens, wrote ${usage.output}, and said: ${ended.summary}`,
  );
});

test("a real Ollama's faults each end truthfully", { tag: "@long" }, async ({ startServer, own }) => {
  test.setTimeout(SLOW_MS);
  const [server, ollama, weights] = await Promise.all([startServer(), own(startOllama()), ensureWeights(TINY_MODEL)]);
  const define = (...lines: string[]) => ollama.create("tiny", [`FROM ${weights}`, ...STEADY, ...lines]);
  const set = (...flags: string[]) => server.json("provider", "set", "local", "--model", "tiny", ...flags);

  await test.step("a wrong name, and a model with no tools, are refused and not stored", async () => {
    await define();
    expect((await connect(server, ollama.url, "tinny")).stderr).toMatch(/has no model "tinny".*It has tiny/);
    expect((await connect(server, ollama.url, "tiny")).stderr).toContain("needs a model that takes tools");
    expect(await server.api.call(providerApi.list, {})).toHaveLength(1);
  });

  await test.step("it connects with the window that it really gives", async () => {
    await define(toolTemplate(), ...STOPS, "PARAMETER num_ctx 2048");
    expect((await connect(server, ollama.url, "tiny")).code).toBe(0);
    const [provider] = await server.api.call(providerApi.list, {});
    expect(provider?.limits).toMatchObject({ context: 2048, images: false });
    await set("--output", "32");
  });

  const project = await server.addProject({ settings: { provider: "local", model: "tinny" } });
  const task = await server.startTask("Say hello.", { project });

  await test.step("a task with a wrong name fails at once, with the remedy", async () => {
    const { outcome, needs, retry } = await ending(task);
    expect({ outcome, retry }).toEqual({ outcome: "failed", retry: null });
    expect(needs?.text).toMatch(/404.*model 'tinny' not found.*Choose a model/);
    await server.json("project", "set", project.name, "model=tiny");
  });

  await test.step("a prompt past the window fails, where Ollama would cut it in silence", async () => {
    const { outcome, needs, notices } = await ending(task, (await task.say("Say hello.")).seq);
    expect(outcome).toBe("failed");
    expect(needs?.text).toMatch(/window is 2048 tokens.*num_ctx/);
    expect(notices).toContain("too small for OpenCode");
    expect(ollama.output).not.toContain("truncating input");
  });

  await test.step("telling the agent of a larger window does not hide that", async () => {
    await set("--context", "32768");
    const { outcome, needs } = await ending(task, (await task.say("Say hello.")).seq);
    expect([outcome, needs?.text]).toEqual(["failed", expect.stringContaining("window is 2048 tokens")]);
    await set("--context", "auto");
  });

  await test.step("with a larger window it is answered, and a reply that is always cut is cut short", async () => {
    await define(ENDLESS, WINDOW);
    const [before, read] = [await usageOf(task), promptsOf(ollama).length];
    const { seq } = await task.say("Count.");
    expect(await ending(task, seq)).toMatchObject({ outcome: "cut_short", stage: "implementing" });
    expect(await usageOf(task)).toMatchObject({
      input: before.input + sum(promptsOf(ollama).slice(read)),
      output: before.output + 4 * 32,
      estimated: before.estimated,
    });
  });

  await test.step("killed in mid-reply and brought back, it completes the turn", async () => {
    await set("--output", "2000");
    const { seq } = await task.say("Count again.");
    await replying(task, seq);
    await define(...BRIEF, WINDOW);
    await ollama.kill();
    expect(await task.until(({ retry }) => retry !== null)).toMatchObject({ outcome: null, settled: false });
    await ollama.start();
    expect(await ending(task, seq)).toMatchObject({
      outcome: "completed",
      notices: expect.stringMatching(/now answers/),
    });
  });

  await test.step("an image, which it would drop in silence, becomes a note", async () => {
    const { outcome, notices } = await ending(task, (await sendPicture(task)).seq);
    expect(notices).toContain("tiny takes no images");
    expect(outcome).toBe("completed");
    expect((await ending(task, (await task.say("Thank you.")).seq)).outcome).toBe("completed");
  });
});

import { type ProviderTrial, providerApi } from "@deskhand/protocol";
import { connect, ending, replying, SLOW_MS, sendPicture, usageOf } from "./testing/models/conversation.ts";
import { expect, test } from "./testing/models/fixtures.ts";
import { startLlamaCpp } from "./testing/models/llama-cpp.ts";
import { ensureWeights, TINY_MODEL } from "./testing/models/weights.ts";

const WINDOW = ["--ctx-size", "8192"];
/** So small a model cannot be told how much to say, so the server sees to that. */
const ENDLESS = [...WINDOW, "--ignore-eos"];
const BRIEF = [...WINDOW, "--grammar", 'root ::= [A-Za-z ]{2,20} "."'];

test("a real llama.cpp's faults each end truthfully", { tag: "@long" }, async ({ startServer, own }) => {
  test.setTimeout(SLOW_MS);
  const server = await startServer();
  const llama = await own(startLlamaCpp(await ensureWeights(TINY_MODEL), "tiny", ...BRIEF, "--ctx-size", "2048"));
  const set = (...flags: string[]) => server.json("provider", "set", "local", "--model", "tiny", ...flags);

  await test.step("a wrong name, to which it would answer, is refused and not stored", async () => {
    expect(await connect(server, llama.url, "tinny")).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/has no model "tinny".*It has tiny/),
    });
    expect(await server.api.call(providerApi.list, {})).toHaveLength(1);
  });

  await test.step("it connects with its real limits, and a warning that it calls no tool", async () => {
    expect((await connect(server, llama.url, "tiny")).stderr).toContain("without calling the tool");
    const [provider] = await server.api.call(providerApi.list, {});
    expect(provider?.limits).toMatchObject({ context: 2048, images: false });
    await set("--output", "32");
  });

  const task = await server.startTask("Say hello.", { provider: "local" });

  await test.step("a prompt past the window fails, with the remedy", async () => {
    const { outcome, needs, notices } = await ending(task);
    expect(outcome).toBe("failed");
    expect(needs?.text).toMatch(/exceeds the available context size \(2048 tokens\).*Raise the window/);
    expect(notices).toContain("--ctx-size");
  });

  await test.step("with a larger window it is answered, and a reply that is always cut is cut short", async () => {
    await llama.kill();
    await llama.start(...ENDLESS);
    const before = await usageOf(task);
    const { seq } = await task.say("Tell a story.");
    expect(await ending(task, seq)).toMatchObject({ outcome: "cut_short", stage: "implementing" });
    expect((await server.cli(["task", "wait", task.id, "--strict"])).code).toBe(1);

    const after = await usageOf(task);
    const counted = await llama.counted();
    expect(counted.output).toBe(4 * 32);
    expect({ input: after.input - before.input, output: after.output - before.output }).toEqual(counted);
    expect(after.estimated).toBe(before.estimated);
  });

  await test.step("killed in mid-reply and brought back, it completes the turn", async () => {
    await set("--output", "2000");
    const { seq } = await task.say("Tell another.");
    await replying(task, seq);
    await llama.kill();
    expect(await task.until(({ retry }) => retry !== null)).toMatchObject({ outcome: null, settled: false });
    await llama.start(...BRIEF);
    expect(await ending(task, seq)).toMatchObject({
      outcome: "completed",
      notices: expect.stringMatching(/now answers/),
    });
  });

  await test.step("an image that it refuses becomes a note", async () => {
    // Deskhand knows that it takes none, and would otherwise not try.
    await set("--images", "yes");
    const { outcome, notices } = await ending(task, (await sendPicture(task)).seq);
    expect(llama.output).toContain("image input is not supported");
    expect(notices).toContain("was given a note");
    expect(outcome).toBe("completed");
    expect((await ending(task, (await task.say("Thank you.")).seq)).outcome).toBe("completed");
  });

  await test.step("its test names the step that fails", async () => {
    const { code, stdout } = await server.cli(["provider", "test", "local", "--timeout", "1800", "--json"]);
    const { steps, warnings }: ProviderTrial = JSON.parse(stdout);
    expect(steps.map(({ state }) => state)).toEqual(["passed", "failed", "skipped", "skipped"]);
    expect(steps[1]?.problem).toContain("without calling a tool");
    expect(warnings).toEqual([expect.stringContaining("too small for OpenCode")]);
    expect(code).toBe(1);
  });
});

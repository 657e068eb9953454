import { setTimeout } from "node:timers/promises";
import { type ModelFormat, projectApi, providerApi } from "@deskhand/protocol";
import { calls, realAgents, said, showPicture, since, turn } from "./testing/agents.ts";
import { expect, test } from "./testing/fixtures.ts";
import { bodyOf, instructionsOf, lastWork } from "./testing/provider.ts";

// The part of the conformance suite that reads what each agent sends to the model.

const RULE = "on a Linux desktop of your own";
/** Agents' settings files would take parts of this for a file to include, a variable or the end of a string. */
const DESCRIPTION = `See @README.md, $HOME, {env:HOME} and '''"""\x7f.`;
const LIMITS = { context: 120_000, output: 30_000, reasoning: true, effort: "medium" } as const;

const limitsAsSent: Record<ModelFormat, object> = {
  anthropic: { max_tokens: 30_000, output_config: { effort: "medium" } },
  gemini: { generationConfig: { maxOutputTokens: 30_000, thinkingConfig: { thinkingLevel: "MEDIUM" } } },
  "openai-chat": { max_tokens: 30_000, reasoning_effort: "medium" },
  // Codex has no setting for the length of a reply.
  "openai-responses": { reasoning: { effort: "medium" } },
};

for (const { name, label, format, models } of realAgents) {
  test(`${label} is told the rules and the model's limits @long`, async ({ deskhand, connectProvider }) => {
    test.slow();
    const provider = await connectProvider(format, ...models);
    const [first, second] = models;
    const setLimits = (model: string, limits: object) =>
      deskhand.api.call(providerApi.setModel, { provider: provider.name, body: { model, ...limits } });
    await setLimits(first, { output: 7000, effort: "low" });
    const project = await deskhand.addProject({ settings: { provider: provider.name, description: DESCRIPTION } });
    const task = await deskhand.startTask("$ echo $((6 * 7))nd; setsid -f sleep 700 &> /dev/null", {
      project,
      agent: name,
    });

    await test.step("the rules are system instructions, with whole paths and the project's own words", async () => {
      await task.settled();
      const instructions = instructionsOf(lastWork(provider));
      for (const words of [RULE, "/home/agent/repos/shop (base", "Only committed work can be merged"])
        expect(instructions).toContain(words);
      expect(instructions.replaceAll("\\\\@", "@")).toContain(JSON.stringify(DESCRIPTION).slice(1, -1));
      expect(lastWork(provider).body.split(RULE)).toHaveLength(2);
    });

    await test.step("a new model and its limits hold from the next message, in the same conversation", async () => {
      // Codex starts a helper at its first command, and the new program has run none yet.
      const names = "$2 ~ /^(node|MainThread|claude|codex|opencode)/ && $2 !~ /^codex-code-mode/";
      const running = `ps -eo ni=,comm= | awk '$1 == 10 && ${names} { print $2 }' | sort`;
      const before = await task.sh(running);
      await setLimits(second, { ...LIMITS, images: false });
      await deskhand.api.call(projectApi.update, { project: project.id, body: { settings: { model: second } } });
      expect(said(await turn(task, "@recall 42nd"))).toContain("A tool has told me");
      expect(bodyOf(lastWork(provider))).toMatchObject(limitsAsSent[format]);
      expect(instructionsOf(lastWork(provider))).toContain(RULE);
      expect(await task.sh("pgrep -cfx 'sleep 700'")).toBe("1\n");
      expect(await task.sh(running)).toBe(before);
    });

    await test.step("an image becomes a note for a model that takes none", async () => {
      const entries = await showPicture(task);
      expect(entries).toContainEqual(expect.objectContaining({ text: expect.stringContaining("takes no images") }));
      expect(said(entries)).not.toContain("a PNG");
      expect(lastWork(provider).body).toContain("You cannot see the attached images");
    });

    await test.step("a provider's error is never shown as a reply", async () => {
      expect(said(await turn(task, "@fail 400"))).toBe("");
      expect((await task.show()).outcome).toBe("failed");
    });

    await test.step("it compacts within the window, and still has the rules", async () => {
      // Each adds 15,000 tokens as the scripted model counts them, so an eighth would pass the window.
      const filler = (round: number) => `Filler ${round}. ${"and so on ".repeat(6000)}`;
      let round = 0;
      do await turn(task, filler(++round), `@say Heard ${round}.`);
      while (round < 7 && lastWork(provider).body.includes("Heard 1."));
      await turn(task, "@say Still here.");
      expect(lastWork(provider).body).not.toContain("Filler 1.");
      expect(instructionsOf(lastWork(provider))).toContain(RULE);
      expect((await task.show()).sandbox.attempt).toBe(1);
    });
  });
}

test("a new agent takes over from the next message, in the same sandbox", { tag: "@long" }, async ({ deskhand }) => {
  test.slow();
  const project = await deskhand.addProject();
  const task = await deskhand.startTask("$ setsid -f sleep 700 &> /dev/null\n@say The parrot is teal.", { project });
  await task.settled();
  await deskhand.json("project", "set", project.id, "agent=codex");

  await test.step("it is told the story so far, and servers live on", async () => {
    expect(calls(await turn(task, "$ echo $((6 * 7))nd"))).toMatchObject([{ status: "completed" }]);
    expect(
      await task.sh("pgrep -cfx 'sleep 700'; pgrep -cx opencode; grep -rl 'parrot is teal' ~/.codex/sessions | wc -l"),
    ).toBe("1\n0\n1\n");
    expect(await task.show()).toMatchObject({ agent: "codex", sandbox: { attempt: 1 } });
  });

  await test.step("checkpoints hold its conversation", async () => {
    await task.act("stop");
    await task.until(({ sandbox }) => sandbox.state === "stopped");
    await task.act("resume");
    expect(said(await turn(task, "@recall 42nd"))).toContain("A tool has told me");
    expect((await task.thread()).filter((entry) => entry.kind === "notice" && entry.level !== "info")).toEqual([]);
  });
});

test("every agent outwaits a model that is silent for over five minutes", { tag: "@long" }, async ({
  deskhand,
  connectProvider,
}) => {
  test.setTimeout(1_800_000);
  /** Past 300 s, which is the longest of the agents' own limits for a first byte. */
  const SILENCE_MS = 330_000;
  const outwait = async (name: string, provider: TestProvider & { name: string }) => {
    const project = await deskhand.addProject({ settings: { provider: provider.name } });
    const task = await deskhand.startTask("@say Ready.", { project, agent: name });
    await task.settled();
    const isAwaited = ({ body }: Asked) => body.includes("At last.") && body.includes(RULE);
    const spoke = new Promise((resolve) => {
      provider.meddle = (asked) => isAwaited(asked) && setTimeout(SILENCE_MS).then(resolve);
    });
    const message = await task.say("@say At last.");
    await spoke;
    expect(provider.asked.filter(isAwaited), `The requests of ${name}`).toHaveLength(1);
    expect(said(await since(task, message))).toBe("At last.");
  };
  const waits = [];
  for (const agent of realAgents) waits.push(outwait(agent.name, await connectProvider(agent.format, agent.models[0])));
  await Promise.all(waits);
});

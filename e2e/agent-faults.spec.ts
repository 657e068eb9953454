import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type AgentDescriptor, agents, CUSTOM_AGENT, type ModelFormat } from "@deskhand/protocol";
import { outwardUrl } from "@deskhand/protocol/link";
import { sendJson } from "../orchestrator/src/services/web/testing/loopback.ts";
import { test as base, expect } from "./testing/fixtures.ts";
import { serveProvider, type TestProvider } from "./testing/provider.ts";
import type { TestServer } from "./testing/server.ts";
import type { TestTask } from "./testing/task.ts";

// The half of the conformance suite in which the provider misbehaves.

const PICTURE = "iVBORw0KGgoAAAANSUhEUgAAAAMAAAACCAIAAAASFvFNAAAAD0lEQVR4nGNgaGiAIjgLADkUBgEQX91EAAAAAElFTkSuQmCC";
const real = agents.filter((agent) => agent.name !== CUSTOM_AGENT);

const test = base.extend<{ newProvider(): Promise<TestProvider> }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
  async newProvider({}, use) {
    const made: TestProvider[] = [];
    await use(async () => made[made.push(await serveProvider("some-model")) - 1]);
    for (const provider of made) await provider.close();
  },
});

async function startOn(server: TestServer, provider: TestProvider, agent: AgentDescriptor, prompt: string) {
  await provider.connect(server, agent.name, agent.formats[0]);
  const project = await server.addProject({ settings: { provider: agent.name, agent: agent.name } });
  return { start: () => server.startTask(prompt, { project }) };
}

async function textsOf(task: TestTask, kind: "notice" | "reply"): Promise<string> {
  return (await task.thread()).flatMap((entry) => (entry.kind === kind ? [entry.text] : [])).join("\n");
}

for (const agent of real) {
  test(`${agent.label} never passes off a provider's fault as finished work @long`, async ({
    startServer,
    newProvider,
  }) => {
    test.slow();
    const server = await startServer({ DESKHAND_MODEL_PATIENCE_SECONDS: "5", DESKHAND_MODEL_RETRY_DELAYS: "3" });
    const provider = await newProvider();
    // There is a commit, so a turn that ended well would send the task to review.
    const commit = "$ echo work > work && git add work && git commit -m Work";
    const task = await (await startOn(server, provider, agent, `${commit}\n@fail 400`)).start();
    const failure = (text: RegExp) => ({
      stage: "implementing",
      needs: { kind: "failure", text: expect.stringMatching(text) },
    });
    const completed = { stage: "code_review", outcome: "completed", retry: null };
    async function strictly(message?: string) {
      if (message) await task.say(message);
      const { code, stdout } = await server.cli(["task", "wait", task.id, "--strict", "--json"]);
      const after = JSON.parse(stdout);
      expect(code).toBe(after.outcome === "completed" ? 0 : 1);
      return after;
    }

    await test.step("a 400 fails the turn at once", async () => {
      expect(await strictly()).toMatchObject({ ...failure(/400 Bad Request/), outcome: "failed", summary: null });
      expect(task.pushed("work")).toBe("work\n");
      expect(await textsOf(task, "notice")).not.toContain("keeps trying");
    });

    await test.step("a 500 is retried for a time, then by a turn of its own, and fails", async () => {
      expect(await strictly("@fail 500")).toMatchObject({ ...failure(/500.*gave up/), outcome: "failed", retry: null });
      expect(await textsOf(task, "notice")).toMatch(/keeps trying.*tries again by itself.*gave up/s);
    });

    await test.step("an outage that ends meanwhile is outlasted, though it met the message's first request", async () => {
      provider.meddle = (_, response) => sendJson(response, 503, { error: { message: "Down" } });
      await task.say("@say Back again.");
      await task.until(({ outcome, retry }) => outcome === "failed" && retry !== null);
      provider.meddle = undefined;
      expect(await strictly()).toMatchObject({ ...completed, summary: "Back again." });
    });

    await test.step("a reply cut at its length is continued", async () => {
      expect(await strictly("@length 1\n@say The end.")).toMatchObject({
        ...completed,
        summary: expect.stringMatching(/The end\.$/),
      });
    });

    await test.step("one that is always cut ends cut short", async () => {
      expect(await strictly("@length")).toMatchObject({ ...failure(/limit of length/), outcome: "cut_short" });
    });

    await test.step("a stream that breaks off is asked for again", async () => {
      provider.meddle = (_, response) => {
        provider.meddle = undefined;
        response.writeHead(200, { "content-type": "text/event-stream" }).write(": wait\n\n", () => response.destroy());
      };
      expect(await strictly("@say Whole.")).toMatchObject({ ...completed, summary: "Whole." });
    });

    await test.step("one that always does fails", async () => {
      expect(await strictly("@cut")).toMatchObject({ ...failure(/stream was cut.*gave up/), outcome: "failed" });
    });

    await test.step("a refused image becomes a note, and the conversation goes on", async () => {
      const refused: string[] = [];
      provider.meddle = ({ url, body }, response) => {
        if (!body.includes(PICTURE.slice(0, 11))) return;
        refused.push(url);
        sendJson(response, 400, { error: { message: "unknown variant `image_url`, expected `text`" } });
      };
      const picture = join(server.folder, "picture.png");
      writeFileSync(picture, Buffer.from(PICTURE, "base64"));
      await server.json("task", "say", task.id, "@say Seen.", "--attach", picture);
      expect(await strictly()).toMatchObject({ ...completed, summary: "Seen." });
      expect(await strictly("@say Still here.")).toMatchObject({ ...completed, summary: "Still here." });
      // Gemini CLI first asks for a count of the image's tokens, and does without one.
      expect(refused.filter((url) => !url.includes(":countTokens"))).toHaveLength(1);
      expect(provider.asked.at(-1)?.body).toContain("An image was left out");
      expect(await textsOf(task, "notice")).toContain("An image could not be shown");
    });

    await test.step("a refused key fails at once, and the message that it met is not lost", async () => {
      provider.meddle = (_, response) => sendJson(response, 401, { error: { message: "Wrong key" } });
      expect(await strictly("Remember the word pelican.")).toMatchObject(failure(/401.*Replace the key/));
      provider.meddle = undefined;
      expect(await strictly("@say Gone on.")).toMatchObject({ ...completed, sandbox: { attempt: 1 } });
      expect(provider.asked.at(-1)?.body).toContain("pelican");
    });

    expect(await textsOf(task, "reply")).not.toMatch(/as scripted|deskhand_gateway|stopped asking|Wrong key/);
  });
}

const tool = { name: "look", description: "Looks" };
const messages = [{ role: "user", content: "Hi" }];
/** What a subagent might ask. */
const requests: Record<ModelFormat, [string, object]> = {
  anthropic: ["/v1/messages", { messages, tools: [tool] }],
  "openai-chat": ["/v1/chat/completions", { messages, tools: [{ type: "function", function: tool }] }],
  "openai-responses": ["/v1/responses", { input: "Hi", tools: [{ type: "function", ...tool }] }],
  gemini: ["/v1beta/models/m:generateContent", { contents: [], tools: [{ functionDeclarations: [tool] }] }],
};

test("every agent outlasts two minutes of 429, with four more requests beside its own @long", async ({
  startServer,
  newProvider,
}) => {
  test.slow();
  const server = await startServer({ DESKHAND_MAX_AWAKE: String(real.length) });
  async function outlast(agent: AgentDescriptor): Promise<void> {
    const provider = await newProvider();
    const { start } = await startOn(server, provider, agent, "$ echo once >> count\n@say Through.");
    let until: number | undefined;
    let refusals = 0;
    provider.meddle = (_, response) => {
      until ??= Date.now() + 120_000;
      if (Date.now() >= until) return;
      refusals++;
      response.writeHead(429, { "retry-after": "10" }).end("{}");
    };
    const task = await start();
    await expect.poll(async () => (await task.show()).retry?.reason, { timeout: 600_000 }).toContain("429");
    expect(await task.show()).toMatchObject({ working: true, needs: null, outcome: null });

    const [path, body] = requests[agent.formats[0]];
    const ask = `curl -s -o /dev/null -w '%{http_code}\\n' -d '${JSON.stringify(body)}' ${outwardUrl("model")}${path}`;
    expect(await task.sh(`for n in 1 2 3 4; do ${ask} & done; wait`)).toBe("200\n".repeat(4));
    expect(await task.settled(), agent.label).toMatchObject({ outcome: "completed", summary: "Through.", retry: null });
    expect(await task.sh("cat count")).toBe("once\n");
    expect(await textsOf(task, "notice"), agent.label).toMatch(/was failing for \d+ \w+, and now answers/);
    // Five requests that each wait as they are asked make 60 tries in that time, and the agent may have one on the side.
    expect(refusals, agent.label).toBeLessThanOrEqual(72);
  }
  await Promise.all(real.map(outlast));
});

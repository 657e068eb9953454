import { type ModelFormat, providerApi, usageApi } from "@deskhand/protocol";
import { ending } from "./testing/models/conversation.ts";
import { expect, test } from "./testing/models/fixtures.ts";
import { LITELLM_KEY, startLiteLlm } from "./testing/models/litellm.ts";
import { kindFor, serveProvider } from "./testing/provider.ts";

/** LiteLLM asks the scripted model in the format in which it is asked itself. */
const PAIRS: { format: ModelFormat; agent: string; behind: string; base: string; path: RegExp }[] = [
  { format: "openai-chat", agent: "opencode", behind: "openai", base: "/v1", path: /chat\/completions/ },
  { format: "anthropic", agent: "claude-code", behind: "anthropic", base: "", path: /messages/ },
  { format: "openai-responses", agent: "codex", behind: "openai", base: "/v1", path: /responses/ },
  { format: "gemini", agent: "gemini-cli", behind: "gemini", base: "/v1beta", path: /GenerateContent/ },
];

test("through a real LiteLLM, each format's agent completes a turn", { tag: "@long" }, async ({ startServer, own }) => {
  // A first run also installs LiteLLM and the agents.
  test.setTimeout(30 * 60_000);
  const scripted = await serveProvider("scripted");
  const models = PAIRS.map(({ format, behind, base }) => [
    `via-${format}`,
    { model: `${behind}/scripted`, api_base: scripted.url + base },
  ]);
  const [server, litellm] = await Promise.all([startServer(), own(startLiteLlm(Object.fromEntries(models)))]);
  const project = await server.addProject();

  for (const { format, agent, path } of PAIRS) {
    await test.step(`${agent} in ${format}`, async () => {
      const body = { name: format, kind: kindFor[format], baseUrl: litellm.url, defaultModel: `via-${format}` };
      await expect(server.api.call(providerApi.connect, { body: { ...body, key: "sk-another" } })).rejects.toThrow(
        /key/,
      );
      const connected = await server.api.call(providerApi.connect, { body: { ...body, key: LITELLM_KEY } });
      expect(connected.checked).toBe(true);
      scripted.asked.length = 0;

      const script = `$ echo ${agent} > by.txt && git add by.txt && git commit -m Sign\n@say Signed.`;
      const task = await server.startTask(script, { project, agent, provider: format });
      expect(await ending(task)).toMatchObject({ outcome: "completed", summary: "Signed.", stage: "code_review" });
      expect(task.pushed("by.txt")?.trim()).toBe(agent);
      expect(scripted.asked.filter(({ url }) => path.test(url)).length).toBeGreaterThanOrEqual(2);
      const { usage } = await server.api.call(usageApi.task, { task: task.id });
      expect(usage.estimated).toBe(0);
      expect(usage.output).toBeGreaterThan(0);
      await task.act("stop");
    });
  }
  await scripted.close();
});

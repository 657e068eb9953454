import { type ProviderTrial, projectApi, runProviderTrial, taskApi, usageApi } from "@deskhand/protocol";
import { sendJson } from "../orchestrator/src/services/web/testing/loopback.ts";
import { expectAccessible } from "./testing/accessibility.ts";
import { expect, test } from "./testing/fixtures.ts";
import { serveProvider } from "./testing/provider.ts";
import type { TestServer } from "./testing/server.ts";

const statesOf = ({ steps }: ProviderTrial) => steps.map(({ state }) => state);

async function sandboxesOf(server: TestServer): Promise<string[]> {
  const own = ["--quiet", "--filter", `label=deskhand.installation=${server.installationId}`];
  const found = [await server.docker("ps", "--all", ...own), await server.docker("volume", "ls", ...own)];
  return found.filter(Boolean);
}

test("a provider's test reports each step, and leaves nothing behind", { tag: "@long" }, async ({
  startServer,
  page,
}) => {
  test.slow();
  const server = await startServer();
  const provider = await serveProvider("talker");
  await provider.connect(server, "local", "openai-chat");
  await server.signIn(page);

  await test.step("what cannot begin is refused in one line", async () => {
    const refusals: [string[], RegExp][] = [
      [["nobody"], /No model provider named "nobody"/],
      [["local", "--agent", "nobody"], /There is no agent "nobody"/],
      [["local", "--agent", "codex"], /Codex speaks only/],
      [["local", "--agent", "custom"], /belongs to a project/],
      [["local", "--timeout", "9999"], /an hour at most/],
    ];
    for (const [args, message] of refusals) {
      const result = await server.cli(["provider", "test", ...args]);
      expect(result).toEqual({ code: 1, stdout: "", stderr: expect.stringMatching(message) });
    }
  });

  await test.step("the scripted model passes, and is called scripted", async () => {
    const body = { provider: "scripted", model: "scripted", input: 1, output: 1 };
    await server.api.call(usageApi.setPrice, { body });
    const { code, stdout } = await server.cli(["provider", "test", "scripted"]);
    expect(stdout).toMatch(/with OpenCode\.\nThe model is scripted/);
    expect(stdout).toMatch(/passed +Reached.*passed +Called a tool.*passed +Edited.*passed +Finished/s);
    expect(stdout).toMatch(/The test passed: [\d.]+ s, [1-9][\d,]+ tokens, \$0\.\d+\.\n$/);
    expect(code).toBe(0);
    expect(await sandboxesOf(server)).toEqual([]);
  });

  await test.step("on the page, a model that only talks fails at the tool", async () => {
    await page.goto(`${server.url}/settings`);
    await page.getByRole("button", { name: "Test local" }).click();
    const dialog = page.getByRole("dialog", { name: "Test local" });
    await dialog.getByRole("button", { name: "Run test" }).click();
    await expect(dialog.getByText("Failed", { exact: true })).toBeVisible({ timeout: 180_000 });
    await expect(dialog.getByRole("listitem")).toHaveText([
      /Reached the model: passed/,
      /Called a tool: failed.*Choose a model that can call tools/,
      /Edited a file: skipped/,
      /Finished the turn: skipped/,
    ]);
    await expect(dialog).toContainText("the model has no price");
    await expectAccessible(page);
  });

  await test.step("a provider that is down fails the first step, with no long wait", async () => {
    provider.meddle = (_, response) => sendJson(response, 503, { error: { message: "Down for repairs" } });
    const { code, stdout, stderr } = await server.cli(["provider", "test", "local", "--json"]);
    const report: ProviderTrial = JSON.parse(stdout);
    expect(statesOf(report)).toEqual(["failed", "skipped", "skipped", "skipped"]);
    expect(report.steps[0]?.problem).toMatch(/503.*Down for repairs.*Check that the provider is up/);
    expect(stderr).toMatch(/^deskhand: "Reached the model" failed\. .*\n$/);
    expect(code).toBe(1);
  });

  await test.step("a test is in no list, and ends when its dialog is closed", async () => {
    provider.asked.length = 0;
    provider.meddle = (_, response) => response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
    await page.getByRole("button", { name: "Run again" }).click();
    await expect.poll(() => provider.asked.length).toBe(1);
    await expect(page.getByText("Waiting for the model.")).toBeVisible();
    for (const list of [taskApi.list, taskApi.needs, projectApi.list])
      expect(await server.api.call(list, {})).toEqual([]);
    expect(await sandboxesOf(server)).not.toEqual([]);
    await page.keyboard.press("Escape");
    await expect.poll(() => sandboxesOf(server)).toEqual([]);
  });

  await test.step("a killed server removes its test when it is back", async () => {
    const ended = runProviderTrial(server.api, { provider: "local", body: {} }, () => {}).catch(String);
    await expect.poll(() => provider.asked.length).toBe(2);
    await server.stop("SIGKILL");
    expect(await ended).toContain("The server went away");
    await server.start();
    expect(await sandboxesOf(server)).toEqual([]);
    expect(provider.asked).toHaveLength(2);
  });

  await provider.close();
});

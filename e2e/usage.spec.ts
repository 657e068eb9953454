import { buffer } from "node:stream/consumers";
import { projectApi, providerApi, usageApi } from "@deskhand/protocol";
import { outwardUrl } from "@deskhand/protocol/link";
import { scriptedHandler } from "../orchestrator/src/services/models/scripted/handler.ts";
import { askScriptedModel } from "../orchestrator/src/services/models/scripted/model.ts";
import { serveLoopback } from "../orchestrator/src/services/web/testing/loopback.ts";
import { expectAccessible } from "./testing/accessibility.ts";
import { expect, test } from "./testing/fixtures.ts";

test("a task on Gemini is counted, pauses at its budget, and goes on when that is raised @long", async ({
  startServer,
  page,
}) => {
  const reported = { input: 0, output: 0, requests: 0 };
  const provider = await serveLoopback(async (request, response) => {
    if (request.method === "GET") return scriptedHandler(request, response);
    const { status, headers, body } = askScriptedModel(
      request.url ?? "",
      await buffer(request),
      new AbortController().signal,
    );
    const reply = (await buffer(body)).toString();
    const [, input, output] =
      [...reply.matchAll(/"promptTokenCount":(\d+),"candidatesTokenCount":(\d+)/g)].at(-1) ?? [];
    reported.input += Number(input);
    reported.output += Number(output);
    reported.requests += 1;
    response.writeHead(status, headers).end(reply);
  });
  const server = await startServer();
  const body = { kind: "gemini", baseUrl: provider.url, key: "a-key-of-ours", check: false } as const;
  await server.api.call(providerApi.connect, { body });
  const project = await server.addProject({ settings: { provider: "gemini", budgetTokens: 1 } });
  const task = await server.startTask("$ echo one >> log\n$ echo two >> log\n$ echo three >> log", { project });
  const paused = (requests: number) =>
    task.until(({ needs, settled }) => needs?.kind === "budget" && settled && reported.requests === requests);
  await server.signIn(page);

  await test.step("the first reply passes the budget, and nothing more is asked", async () => {
    await paused(1);
    expect(await task.sh("cat log")).toBe("one\n");
    expect((await task.thread()).filter((entry) => entry.kind === "notice" && entry.level === "error")).toEqual([]);
  });

  await test.step("it is raised a little in Needs you, which wakes the work for one more request", async () => {
    await page.goto(`${server.url}/needs`);
    await page.getByLabel("Budget in tokens").fill(String(reported.input + reported.output + 1));
    await expectAccessible(page);
    await page.getByRole("button", { name: "Raise and go on" }).click();
    await paused(2);
  });

  await test.step("a message waits while it is paused, and the thread raises it for good", async () => {
    await task.say("$ echo four >> log", "queue");
    await page.goto(`${server.url}/tasks/${task.id}`);
    const card = page.getByRole("region", { name: "Budget reached" });
    await card.getByLabel("Budget in tokens").fill("1000000");
    expect((await task.thread()).at(-1)).toMatchObject({ delivery: "pending" });
    await card.getByRole("button", { name: "Raise and go on" }).click();
    await expect(card).toBeHidden();
    await task.settled();
    expect(await task.sh("cat log")).toBe("one\ntwo\nthree\nfour\n");
  });

  await test.step("the counts are the provider's, and a price gives them a cost", async () => {
    const { usage, turns } = await server.json("task", "usage", task.id);
    expect([usage, turns.length]).toMatchObject([{ ...reported, estimated: 0, cost: null }, 4]);
    await page.goto(`${server.url}/settings`);
    await page.getByRole("button", { name: "Add a price" }).click();
    await page.getByLabel("Input", { exact: true }).fill("1000");
    await page.getByLabel("Output").fill("1000");
    await expectAccessible(page);
    await page.getByRole("button", { name: "Save price" }).click();
    await expect(page.getByText("$1,000.00 input")).toBeVisible();
    expect((await server.api.call(usageApi.project, { project: project.id })).usage.cost).toBe(usage.total / 1000);

    await page.goto(`${server.url}/tasks/${task.id}`);
    await page.getByRole("link", { name: /^Usage: \$/ }).click();
    const all = page.getByRole("row", { name: /^All/ });
    await expect(all).toContainText(usage.total.toLocaleString("en"));
    await expectAccessible(page);
    await page.goto(`${server.url}/projects/${project.id}/settings/usage`);
    await expect(all).toContainText(usage.total.toLocaleString("en"));
    await expectAccessible(page);
  });

  await test.step("the CLI sets prices and budgets", async () => {
    await server.json("price", "set", "gemini", "scripted", "--input", "0", "--output", "1000000");
    expect((await server.cli(["project", "usage", project.name])).stdout).toContain(`$${reported.output}.00`);
    const { budget } = await server.json("task", "budget", task.id, "--tokens", "project", "--cost", "2.5");
    expect(budget).toEqual({ tokens: 1, cost: 2.5 });
  });

  await test.step("a hosted tool is refused until the project's page allows it", async () => {
    const request = JSON.stringify({ contents: [], tools: [{ urlContext: {} }] });
    const ask = () => task.sh(`curl -s ${outwardUrl("model")}/v1beta/models/m:countTokens -d '${request}'`);
    expect(await ask()).toContain("Deskhand refused");
    await page.goto(`${server.url}/projects/${project.id}/settings/agent`);
    const card = page.getByRole("region", { name: "Hosted tools" });
    await card.getByRole("switch").click();
    await card.getByRole("button", { name: "Save" }).click();
    await expect(card.getByRole("status")).toHaveText("Saved");
    expect(await ask()).toContain("totalTokens");
    expect((await server.api.call(projectApi.export, { project: project.id })).yaml).toContain("hosted_tools: true");
  });
  await provider.close();
});

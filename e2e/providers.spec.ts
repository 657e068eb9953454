import { writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  listing,
  refusal,
  reply,
  serveStandIn,
} from "../orchestrator/src/services/models/providers/testing/service.ts";
import { expectAccessible } from "./testing/accessibility.ts";
import { expect, test } from "./testing/fixtures.ts";

test("a model is connected, checked and given limits, on the page and with the CLI", async ({
  startServer,
  page,
}, info) => {
  const ollama = await serveStandIn({
    listing: listing("gemma3:4b", "qwen3:8b"),
    model: (asked) =>
      asked.model === "qwen3:8b" ? refusal(500, "model requires more system memory") : reply(asked, "text"),
    routes: {
      "/api/ps": () => ({ models: [{ name: "gemma3:4b", context_length: 4096 }] }),
      "/api/show": () => ({ capabilities: ["completion", "vision"] }),
    },
  });
  const anthropic = await serveStandIn({ key: "sk-right", listing: listing("claude-haiku-4-5", "claude-sonnet-4-5") });
  const server = await startServer();
  const dialog = page.getByRole("dialog");
  async function shoot(name: string): Promise<void> {
    for (const [width, height] of [
      [390, 800],
      [1280, 800],
    ] as const) {
      await page.setViewportSize({ width, height });
      await page.screenshot({ path: info.outputPath(`${name}-${width}.png`) });
    }
    await expectAccessible(page);
  }
  await server.signIn(page);
  await page.goto(`${server.url}/settings`);

  await test.step("a preset connects, and says what was passed over and what may fail", async () => {
    await page.getByRole("button", { name: "Connect a model" }).click();
    await page.getByRole("radio", { name: "Ollama" }).click();
    await expect(page.getByLabel("Address")).toHaveValue("http://localhost:11434");
    await page.getByLabel("Address").fill(ollama.url);
    await page.getByText("More options").click();
    await page.getByLabel("Extra headers").fill("Host: elsewhere");
    await page.getByRole("button", { name: "Check and connect" }).click();
    await expect(dialog.getByRole("alert")).toContainText("Line 1 of the headers sets host");
    await expect(dialog.getByRole("alert")).toBeInViewport();
    await shoot("connect");
    await page.getByLabel("Extra headers").fill("X-Team: blue-secret");
    await page.getByRole("button", { name: "Check and connect" }).click();
    await expect(dialog.getByRole("status")).toHaveText([
      /Passed over qwen3:8b.*more system memory/,
      /without calling the tool/,
      /4,096 tokens.*OLLAMA_CONTEXT_LENGTH/,
    ]);
    await shoot("connected");
    await page.getByRole("button", { name: "Done" }).click();
    await expect(page.getByText("May not work")).toBeVisible();
  });

  await test.step("the CLI reads a header file as Notepad saves it, and shows no header's value", async () => {
    const file = join(server.folder, "headers.txt");
    writeFileSync(file, Buffer.from("\uFEFFanthropic-workspace-id: blue-secret\r\n\r\n", "utf16le"));
    const add = ["provider", "add", "anthropic", "--base-url", anthropic.url, "--key-file", "-", "--header-file", file];
    expect(await server.cli([...add, "--model", "claude-sonet"], { input: "sk-right" })).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^[^\n]*has no model "claude-sonet"[^\n]*\n$/),
    });
    expect(await server.cli(add, { input: "sk-right" })).toMatchObject({
      stdout: 'Connected "anthropic". Its default model is claude-sonnet-4-5, with a window of 200,000 tokens.\n',
      stderr: "",
    });
    expect(anthropic.asked.at(-1)?.headers["anthropic-workspace-id"]).toBe("blue-secret");
    expect((await server.cli(["provider", "list"])).stderr).toMatch(/^Warning: ollama: gemma3:4b answered without/);
    const told = [await server.json("provider", "list"), await server.json("audit"), server.output];
    expect(JSON.stringify(told)).not.toContain("blue-secret");
  });

  const set = ["provider", "set", "anthropic", "--model", "claude-sonnet-4-5"];

  await test.step("a limit is set in either place, and says where it came from", async () => {
    const { stdout } = await server.cli([...set, "--context", "150,000", "--images", "no"]);
    expect(stdout).toMatch(/Context +150,000 tokens \(set by you\)\nOutput +64,000 tokens \(from the catalogue\)/);
    expect((await server.cli([...set, "--context", "0"])).stderr).toMatch(/context: Give a whole number of tokens/);
    await expect(page.getByText("$3.00 input · $15.00 output")).toContainText("from the catalogue");
    await shoot("list");

    await page.getByRole("button", { name: "Models and limits of anthropic" }).click();
    await expect(dialog).toContainText("Now 150,000 tokens, set by you. Automatic is 200,000 tokens.");
    await shoot("limits");
    await dialog.getByLabel("Context").clear();
    await dialog.getByLabel("Effort").selectOption("high");
    await page.getByRole("button", { name: "Save limits" }).click();
    await expect(dialog).toBeHidden();
  });

  await test.step("a new key keeps the limits and the headers, and a reset makes the limits automatic", async () => {
    await page.getByRole("button", { name: "Replace the key or address of anthropic" }).click();
    await dialog.getByLabel("API key").fill("sk-right");
    await page.getByRole("button", { name: "Check and connect" }).click();
    await expect(dialog).toBeHidden();
    expect((await server.json("provider", "list"))[1].headers).toEqual(["anthropic-workspace-id"]);
    expect((await server.json("provider", "show", "anthropic")).overrides).toEqual({ images: false, effort: "high" });
    expect((await server.json(...set, "--reset")).overrides).toEqual({});
    expect((await server.json("provider", "set", "anthropic", "--model", "claude-haiku-4-5")).isDefault).toBe(true);
  });

  await Promise.all([ollama.close(), anthropic.close()]);
});

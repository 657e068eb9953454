import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { providerApi, taskApi } from "@deskhand/protocol";
import { expectAccessible } from "./testing/accessibility.ts";
import { expect, test } from "./testing/fixtures.ts";
import { TestTask } from "./testing/task.ts";

/** OpenCode, set up by hand from the variables that a custom agent is given. */
const OWN_AGENT = `#!/bin/bash
mkdir -p ~/.config/opencode/node_modules
echo '{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}' > ~/.config/opencode/package-lock.json
export OPENCODE_PURE=1 OPENCODE_DISABLE_MODELS_FETCH=1 OPENCODE_CONFIG_CONTENT='{
  "model": "own/'$DESKHAND_MODEL'",
  "permission": {"bash": "'$DESKHAND_PERMISSIONS'"},
  "provider": {"own": {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": "'$OPENAI_BASE_URL'"},
    "models": {"'$DESKHAND_MODEL'": {}}
  }}
}'
env | grep ^DESKHAND_MODEL_ > ~/own-agent-ran
exec opencode acp
`;

test(
  "a person chooses an agent of their own, and answers its requests everywhere",
  { tag: "@long" },
  async ({ deskhand, page }, info) => {
    const project = await deskhand.addProject({ upstream: deskhand.upstream({ "agent.sh": OWN_AGENT }) });
    const card = (name: string) => page.getByRole("region", { name });
    const shoot = async (name: string) => {
      await expectAccessible(page);
      await page.screenshot({ path: info.outputPath(`${name}.png`) });
    };
    await deskhand.signIn(page);

    await test.step("an agent that cannot speak the provider's format is refused", async () => {
      const models = createServer((_, response) => response.end('{"data":[{"id":"coder"}]}')).listen(0, "127.0.0.1");
      await once(models, "listening");
      const baseUrl = `http://127.0.0.1:${(models.address() as AddressInfo).port}/v1`;
      const body = { kind: "openai-compatible", name: "local", baseUrl, check: false } as const;
      await deskhand.api.call(providerApi.connect, { body });
      models.close();
      const results = [
        await deskhand.cli(["task", "new", project.id, "Hello", "--agent", "codex", "--provider", "local"]),
        await deskhand.cli(["project", "set", project.id, "agent=codex", "provider=local"]),
      ];
      await deskhand.api.call(providerApi.remove, { provider: "local" });
      const refused = { code: 1, stderr: expect.stringContaining("Codex speaks only OpenAI Responses") };
      expect(results).toMatchObject([refused, refused]);
    });

    await test.step("choosing an agent in the settings installs it", async () => {
      await page.goto(`${deskhand.url}/projects/${project.id}/settings/agent`);
      await card("Agent and model").getByLabel("Agent", { exact: true }).selectOption("Codex");
      await card("Agent and model").getByRole("button", { name: "Save" }).click();
      await expect(card("Agent and model")).toContainText(/codex-acp@[\d.]+ is installed/, { timeout: 300_000 });
      await card("Permissions").getByRole("switch", { name: "Ask before commands" }).click();
      await card("Permissions").getByRole("button", { name: "Save" }).click();
      await expect(card("Permissions").getByRole("status")).toHaveText("Saved");
      await shoot("settings");
      expect(await deskhand.json("agent", "list")).toContainEqual(
        expect.objectContaining({ name: "codex", state: "installed" }),
      );
    });

    await deskhand.json("project", "set", project.id, "agent-command=bash agent.sh");
    await page.goto(`${deskhand.url}/projects/${project.id}`);
    await page.getByRole("button", { name: "New task" }).first().click();
    await page
      .getByLabel("What should the agent do?")
      .fill(["a", "b", "c", "d"].map((name) => `$ touch ${name}`).join("\n"));
    await page.getByRole("switch", { name: "Plan first" }).click();
    await page.getByLabel("Agent of this task").selectOption("custom");
    await shoot("new-task");
    await page.getByRole("button", { name: "Start task" }).click();
    await expect(page).toHaveURL(/\/tasks\//);
    const [created] = await deskhand.api.call(taskApi.list, { query: { project: project.id } });
    const task = new TestTask(deskhand, created, project.upstream);
    const asked = (command: string) => task.until(({ needs }) => needs?.text === `The agent asks to run: ${command}`);

    await test.step("in the thread", async () => {
      await asked("touch a");
      await expect(page.getByRole("button", { name: "Deny" })).toBeVisible();
      await shoot("thread");
      await page.getByRole("button", { name: "Allow", exact: true }).click();
    });

    await test.step("by the CLI, where a late answer reaches no other request", async () => {
      await asked("touch b");
      const { seq } = await task.entry((entry) => entry.kind === "permission" && entry.text === "touch a");
      expect((await deskhand.cli(["task", "deny", task.id, "--request", `${seq}`])).stderr).toContain(
        "already been answered",
      );
      expect(await deskhand.json("task", "allow", task.id)).toMatchObject({ text: "touch b", decision: "allow" });
    });

    await test.step("in Needs you, for the rest of the turn", async () => {
      await asked("touch c");
      await page.goto(`${deskhand.url}/needs`);
      await expect(page.locator("pre")).toHaveText("touch c");
      await shoot("needs");
      await page.getByRole("button", { name: "Allow all this turn" }).click();
      await task.settled();
      expect(await task.sh("ls ? ~/own-agent-ran | sort")).toBe("/home/agent/own-agent-ran\na\nb\nc\nd\n");
      expect(await task.sh("cut -d= -f1 ~/own-agent-ran | sort | xargs")).toMatch(
        /_CONTEXT .*_EFFORT .*_IMAGES .*_OUTPUT .*_REASONING/,
      );
    });

    await test.step("the next turn asks again, and a message takes the place of an answer", async () => {
      await task.say("$ touch e");
      await asked("touch e");
      await task.say("@say Never mind.");
      await task.settled();
      expect(await task.sh("find -name e")).toBe("");
      const request = (await task.thread()).findLast(({ kind }) => kind === "permission");
      expect(request).toMatchObject({ text: "touch e", decision: null, open: false });
      expect((await deskhand.cli(["task", "allow", task.id])).stderr).toContain("not waiting for permission");
    });
  },
);

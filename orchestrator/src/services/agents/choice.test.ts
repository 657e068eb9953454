import { agents } from "@deskhand/protocol";
import { expect, test } from "vitest";
import { pairUp } from "./choice.ts";

const ollama = { provider: "ollama", format: "openai-chat", scripted: false } as const;

test("an agent that cannot speak the provider's format is refused, with the agents that can", () => {
  expect(() => pairUp({ agent: "claude-code", agentCommand: "" }, ollama)).toThrow(
    'Claude Code speaks only Anthropic Messages, and the provider "ollama" speaks OpenAI Chat Completions. Choose another provider, or OpenCode or Qwen Code as the agent.',
  );
  expect(pairUp({ agent: "qwen-code", agentCommand: "" }, ollama)).toBe("openai-chat");
});

test("the scripted model is asked in the agent's own format", () => {
  expect(pairUp({ agent: "codex", agentCommand: "" }, { ...ollama, scripted: true })).toBe("openai-responses");
});

test("an unknown agent, and a custom one with no command, are refused", () => {
  expect(() => pairUp({ agent: "hal", agentCommand: "" }, ollama)).toThrow(/"hal".*opencode, claude-code/);
  expect(() => pairUp({ agent: "custom", agentCommand: " " }, ollama)).toThrow(/needs its ACP command/);
});

test("every package is pinned", () => {
  for (const version of agents.flatMap(({ packages }) => Object.values(packages)))
    expect(version).toMatch(/^\d+\.\d+\.\d+$/);
});

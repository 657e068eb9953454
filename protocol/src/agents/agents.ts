import * as z from "zod";
import type { Opinion } from "../api/opinions.ts";
import { ModelFormat } from "../api/providers.ts";
import { may, route } from "../api/route.ts";
import { claudeCode } from "./claude-code.ts";
import { codex } from "./codex.ts";
import { custom } from "./custom.ts";
import type { AgentDescriptor } from "./descriptor.ts";
import { geminiCli } from "./gemini-cli.ts";
import { opencode } from "./opencode.ts";
import { qwenCode } from "./qwen-code.ts";

export type { AgentDescriptor, AgentSetting, Launch } from "./descriptor.ts";

/** The agent programs that a sandbox can run. The first is the default. */
export const agents = [opencode, claudeCode, codex, geminiCli, qwenCode, custom] as const;

export const CUSTOM_AGENT = custom.name;

export function findAgent(name: string): AgentDescriptor | undefined {
  return agents.find((agent) => agent.name === name);
}

export function isAgentName(name: string): boolean {
  return findAgent(name) !== undefined;
}

export const formatLabels: Record<ModelFormat, string> = {
  anthropic: "Anthropic Messages",
  "openai-chat": "OpenAI Chat Completions",
  "openai-responses": "OpenAI Responses",
  gemini: "Gemini",
};

/** `name@version` of each package, the agent's own first. */
export function packagesOf({ packages }: Pick<AgentDescriptor, "packages">): string[] {
  return Object.entries(packages).map(([name, version]) => `${name}@${version}`);
}

export const AgentStatus = z.object({
  name: z.string(),
  label: z.string(),
  formats: z.array(ModelFormat),
  packages: z.array(z.string()),
  state: z.enum(["built_in", "absent", "installing", "installed", "failed"]),
  bytes: z.number().describe("Its size, or how much has been fetched so far"),
  problem: z.string().nullable().describe("Why it could not be installed"),
});
export type AgentStatus = z.infer<typeof AgentStatus>;

export const agentApi = {
  list: route({
    method: "GET",
    path: "/agents",
    summary: "List the agent programs, and say which are installed",
    access: may("read", "installation"),
    response: z.array(AgentStatus),
  }),
  install: route({
    method: "POST",
    path: "/agents/:agent/install",
    summary: "Install an agent on the server, and answer when that is done",
    access: may("administer", "installation"),
    response: AgentStatus,
  }),
};

export function describeReviewer({ agent, model }: Pick<Opinion, "agent" | "model">): string {
  const label = findAgent(agent)?.label ?? agent;
  return model ? `${label} with ${model.scripted ? "the scripted model" : model.name}` : label;
}

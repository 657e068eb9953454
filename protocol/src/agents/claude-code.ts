import type { ModelLimits } from "../api/model-limits.ts";
import { type AgentDescriptor, NODE, TOOL_PATIENCE_MS } from "./descriptor.ts";
import { effortIn, MODEL_PATIENCE_MS, replyTokens } from "./limits.ts";

export const claudeCode: AgentDescriptor = {
  name: "claude-code",
  label: "Claude Code",
  runtime: "claude_code",
  formats: ["anthropic"],
  packages: { "@agentclientprotocol/claude-agent-acp": "0.101.0" },
  smallestWindow: 64_000,
  stateFolders: [".claude/projects"],
  readsAtStart: [".claude", ".mcp.json"],
  looksLikeFailure: ({ text }) => /^(Failed to authenticate\. )?API Error: /.test(text),

  launch: ({ home, modules, model, rules, asks, hostedTools }) => ({
    command: [NODE, `${modules}/@agentclientprotocol/claude-agent-acp/dist/index.js`],
    env: {
      ANTHROPIC_AUTH_TOKEN: model.key,
      ANTHROPIC_BASE_URL: model.baseUrl,
      ANTHROPIC_MODEL: model.name,
      ANTHROPIC_CUSTOM_MODEL_OPTION: model.name,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1",
      ENABLE_TOOL_SEARCH: "false",
      // Otherwise the first turn may begin before it has our tools.
      MCP_CONNECTION_NONBLOCKING: "0",
      MCP_TIMEOUT: "120000",
      MCP_CONNECT_TIMEOUT_MS: "120000",
      MCP_TOOL_TIMEOUT: `${TOOL_PATIENCE_MS}`,
      API_TIMEOUT_MS: `${MODEL_PATIENCE_MS}`,
      CLAUDE_STREAM_IDLE_TIMEOUT_MS: `${MODEL_PATIENCE_MS}`,
      // These two cannot be raised far enough: one stops at 30 minutes, and the other is Bun's own five.
      CLAUDE_ENABLE_BYTE_WATCHDOG: "0",
      API_FORCE_IDLE_TIMEOUT: "0",
      CLAUDE_ENV_FILE: `${home}/.claude/before-commands.sh`,
      ...describeLimits(model.limits),
    },
    // Before each command it puts back the PATH that it began with, over what the startup script has exported since.
    files: {
      [`${home}/.claude/before-commands.sh`]: 'if [ -r "$BASH_ENV" ]; then DESKHAND_EXPORTS=; . "$BASH_ENV"; fi\n',
    },
    sessionMeta: {
      systemPrompt: { append: rules },
      claudeCode: {
        options: {
          promptSuggestions: false,
          // Deskhand has its own plans, branches and turns.
          disallowedTools: [
            ...(hostedTools ? [] : ["WebSearch"]),
            "EnterPlanMode",
            "EnterWorktree",
            "ScheduleWakeup",
            "CronCreate",
          ],
          // The preflight asks Anthropic about each host that is fetched.
          settings: { skipWebFetchPreflight: true, permissions: { ask: asks ? ["Bash"] : [] } },
        },
      },
    },
    mode: asks ? "default" : "bypassPermissions",
  }),
};

function describeLimits(limits: ModelLimits): Record<string, string> {
  const { context, output, reasoning } = limits;
  const effort = effortIn("anthropic", limits);
  return {
    // The first is read for a model that it does not know, and the second for one that it does.
    ...(context && { CLAUDE_CODE_MAX_CONTEXT_TOKENS: `${context}`, CLAUDE_CODE_AUTO_COMPACT_WINDOW: `${context}` }),
    ...((context || output) && { CLAUDE_CODE_MAX_OUTPUT_TOKENS: `${replyTokens(limits)}` }),
    ...(reasoning === false && { CLAUDE_CODE_DISABLE_THINKING: "1", CLAUDE_CODE_EFFORT_LEVEL: "unset" }),
    ...(effort && { CLAUDE_CODE_EFFORT_LEVEL: effort }),
  };
}

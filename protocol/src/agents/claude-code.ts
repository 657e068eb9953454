import { type AgentDescriptor, NODE, TOOL_PATIENCE_MS } from "./descriptor.ts";

export const claudeCode: AgentDescriptor = {
  name: "claude-code",
  label: "Claude Code",
  runtime: "claude_code",
  formats: ["anthropic"],
  packages: { "@agentclientprotocol/claude-agent-acp": "0.101.0" },
  smallestWindow: 48_000,
  stateFolders: [".claude/projects"],

  launch: ({ modules, model, asks, hostedTools }) => ({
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
    },
    sessionMeta: {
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

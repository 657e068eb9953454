import { type AgentDescriptor, type AgentSetting, NODE, TOOL_PATIENCE_MS } from "./descriptor.ts";

export const codex: AgentDescriptor = {
  name: "codex",
  label: "Codex",
  runtime: "codex_cli",
  formats: ["openai-responses"],
  // The adapter would take any later Codex.
  packages: { "@agentclientprotocol/codex-acp": "2.13.0", "@openai/codex": "0.172.0" },
  smallestWindow: 24_000,
  stateFolders: [".codex/sessions"],
  leavesCommands: true,

  launch: (setting) => ({
    command: [NODE, `${setting.modules}/@agentclientprotocol/codex-acp/dist/index.js`],
    env: {
      INITIAL_AGENT_MODE: "agent-full-access",
      NO_BROWSER: "1",
      // Codex skips a hook that nobody has reviewed in its own interface.
      CODEX_CONFIG: JSON.stringify({ bypass_hook_trust: setting.asks }),
    },
    files: { [`${setting.home}/.codex/config.toml`]: configure(setting) + askFirst(setting) },
    hasTools: true,
  }),
};

/** A JSON string is a TOML string too. */
const quote = (text: string) => JSON.stringify(text);

function configure({ model, toolsUrl, hostedTools }: AgentSetting): string {
  return `model = ${quote(model.name)}
model_provider = "deskhand"
check_for_update_on_startup = false
web_search = ${quote(hostedTools ? "live" : "disabled")}
project_doc_fallback_filenames = ["CLAUDE.md"]
analytics.enabled = false
feedback.enabled = false

[features]
apps = false
plugins = false
image_generation = false

[model_providers.deskhand]
name = "Deskhand"
base_url = ${quote(`${model.baseUrl}/v1`)}
wire_api = "responses"

[mcp_servers.desk]
url = ${quote(toolsUrl)}
required = true
startup_timeout_sec = 120
tool_timeout_sec = ${TOOL_PATIENCE_MS / 1000}
default_tools_approval_mode = "approve"
`;
}

/** Codex's own modes ask only to leave its own sandbox, which cannot be made inside ours. Status 2 blocks a command. */
function askFirst({ gateUrl }: AgentSetting): string {
  if (!gateUrl) return "";
  const ask = `/usr/bin/curl -q --silent --fail --noproxy '*' --data-binary @- ${gateUrl}`;
  return `
[[hooks.PreToolUse]]
matcher = "Bash"

[[hooks.PreToolUse.hooks]]
type = "command"
timeout = ${TOOL_PATIENCE_MS / 1000}
command = ${quote(`${ask} || { echo 'The person did not allow this command.' >&2; exit 2; }`)}
`;
}

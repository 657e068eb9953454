import { type AgentDescriptor, type AgentSetting, NODE, TOOL_PATIENCE_MS } from "./descriptor.ts";
import { MODEL_PATIENCE_MS, replyTokens } from "./limits.ts";

export const codex: AgentDescriptor = {
  name: "codex",
  label: "Codex",
  runtime: "codex_cli",
  formats: ["openai-responses"],
  // The adapter would take any later Codex.
  packages: { "@agentclientprotocol/codex-acp": "2.13.0", "@openai/codex": "0.172.0" },
  smallestWindow: 32_000,
  stateFolders: [".codex/sessions"],
  readsAtStart: [".agents", ".codex"],
  leavesCommands: true,
  // All that the model says has an id, and the adapter's other remarks come as notices.
  looksLikeFailure: ({ messageId }) => messageId === undefined,

  launch: (setting) => ({
    command: [NODE, `${setting.modules}/@agentclientprotocol/codex-acp/dist/index.js`],
    env: {
      INITIAL_AGENT_MODE: "agent-full-access",
      NO_BROWSER: "1",
      // Codex skips a hook that nobody has reviewed in its own interface.
      CODEX_CONFIG: JSON.stringify({ bypass_hook_trust: setting.asks, ...describeModel(setting) }),
    },
    files: { [`${setting.home}/.codex/config.toml`]: configure(setting) + askFirst(setting) },
    hasTools: true,
  }),
};

const SERVERS =
  "A server that you put in the background with a plain `&` is ended with its command. Start one with `setsid -f COMMAND > LOG 2>&1`.";

/** A JSON string is a TOML string too, but for one control character. */
const quote = (text: string) => JSON.stringify(text).replaceAll("\x7f", "\\u007f");

/** A reloaded conversation keeps its old model over the one in `config.toml`, but not over this. */
function describeModel({ model: { name, limits } }: AgentSetting): object {
  const { context, effort } = limits;
  return {
    model: name,
    // It has no setting for the length of a reply, so it is left the room for one.
    ...(context && { model_context_window: context, model_auto_compact_token_limit: context - replyTokens(limits) }),
    ...(effort && { model_reasoning_effort: effort }),
  };
}

function configure({ model, rules, toolsUrl, hostedTools }: AgentSetting): string {
  return `model = ${quote(model.name)}
model_provider = "deskhand"
developer_instructions = ${quote(`${rules}\n\n${SERVERS}`)}
check_for_update_on_startup = false
web_search = ${quote(hostedTools ? "live" : "disabled")}
project_doc_fallback_filenames = ["CLAUDE.md"]
analytics.enabled = false
feedback.enabled = false

[features]
apps = false
plugins = false
image_generation = false
# Its current models would otherwise have to search for our tools, and poll while a question waits.
code_mode.direct_only_tool_namespaces = ["mcp__desk"]

[model_providers.deskhand]
name = "Deskhand"
base_url = ${quote(`${model.baseUrl}/v1`)}
wire_api = "responses"
stream_idle_timeout_ms = ${MODEL_PATIENCE_MS}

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

import {
  type AgentDescriptor,
  type AgentSetting,
  NODE,
  shellOnPath,
  TOOL_PATIENCE_MS,
  withoutIncludes,
} from "./descriptor.ts";
import { MODEL_PATIENCE_MS, replyTokens } from "./limits.ts";

export const qwenCode: AgentDescriptor = {
  name: "qwen-code",
  label: "Qwen Code",
  runtime: "qwen_code",
  formats: ["openai-chat"],
  packages: { "@qwen-code/qwen-code": "0.24.4" },
  smallestWindow: 64_000,
  stateFolders: [".qwen/projects"],
  readsAtStart: [".agents", ".env", ".mcp.json", ".qwen", ".qwenignore", "AGENTS.md", "QWEN.md"],

  launch: (setting) => ({
    // Its launcher only looks for an update, and would stand between the program and our signals.
    command: [...shell(setting).prefix, NODE, "--expose-gc", `${setting.modules}/@qwen-code/qwen-code/cli.js`, "--acp"],
    env: {
      // Otherwise the first turn may begin before it has our tools.
      QWEN_CODE_LEGACY_MCP_BLOCKING: "1",
      QWEN_CODE_NO_RELAUNCH: "1",
      QWEN_STREAM_MAX_LIFETIME_MS: `${MODEL_PATIENCE_MS}`,
      ...((setting.model.limits.context || setting.model.limits.output) && {
        QWEN_CODE_MAX_OUTPUT_TOKENS: `${replyTokens(setting.model.limits)}`,
      }),
      OPENAI_API_KEY: setting.model.key,
      OPENAI_BASE_URL: `${setting.model.baseUrl}/v1`,
      OPENAI_MODEL: setting.model.name,
    },
    files: {
      [`${setting.home}/.qwen/settings.json`]: JSON.stringify(configure(setting)),
      [`${setting.home}/.qwen/QWEN.md`]: withoutIncludes(setting.rules),
      ...shell(setting).files,
    },
    hasTools: true,
    mode: setting.asks ? "default" : "yolo",
  }),
};

/** It drops output that it has not read when a command exits, and our shell waits for it. */
const shell = (setting: AgentSetting) => shellOnPath(`${setting.home}/.qwen/shell`, setting.shell);

function configure({ model, toolsUrl, asks }: AgentSetting): object {
  const { context, images, effort } = model.limits;
  return {
    general: { enableAutoUpdate: false, preventSystemSleep: false, gitCoAuthor: { commit: false, pr: false } },
    privacy: { usageStatisticsEnabled: false },
    security: { auth: { selectedType: "openai" } },
    model: {
      name: model.name,
      generationConfig: {
        timeout: MODEL_PATIENCE_MS,
        streamIdleTimeoutMs: MODEL_PATIENCE_MS,
        modalities: { image: images !== false },
        ...(context && { contextWindowSize: context }),
        // Its own setting for this sends a field that few services read.
        ...(effort && { extra_body: { reasoning_effort: effort } }),
      },
    },
    permissions: { ask: asks ? ["Bash"] : [] },
    // Tools are offered outright, not through a search. Deskhand has its own plans, branches and questions.
    tools: {
      toolSearch: { enabled: false },
      disabled: ["enter_plan_mode", "enter_worktree", "ask_user_question"],
      shell: { enableInteractiveShell: false },
    },
    mcpServers: { desk: { httpUrl: toolsUrl, timeout: TOOL_PATIENCE_MS, discoveryTimeoutMs: 120_000, trust: true } },
    // Each of these calls the model outside a turn, at the owner's cost.
    memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false, enableAutoSkill: false },
    ui: { enableFollowupSuggestions: false },
    experimental: { cron: false, emitToolUseSummaries: false },
  };
}

import type { ModelLimits } from "../api/model-limits.ts";
import {
  type AgentDescriptor,
  type AgentSetting,
  NODE,
  shellOnPath,
  TOOL_PATIENCE_MS,
  withoutIncludes,
} from "./descriptor.ts";
import { effortIn, MODEL_PATIENCE_MS, replyTokens } from "./limits.ts";

const RULES_FILE = "DESKHAND.md";
/** It has no setting for the window, and takes this for nearly every model's. */
const ASSUMED_WINDOW = 1_048_576;

export const geminiCli: AgentDescriptor = {
  name: "gemini-cli",
  label: "Gemini CLI",
  runtime: "gemini_cli",
  forgetsUnanswered: true,
  formats: ["gemini"],
  packages: { "@google/gemini-cli": "0.72.0" },
  smallestWindow: 32_000,
  stateFolders: [".gemini/tmp", ".gemini/projects.json"],
  readsAtStart: [".agents", ".env", ".gemini", ".geminiignore", "AGENTS.md", "GEMINI.md"],

  launch: (setting) => ({
    command: [
      ...shell(setting).prefix,
      NODE,
      `${setting.modules}/@google/gemini-cli/bundle/gemini.js`,
      "--acp",
      `--model=${setting.model.name}`,
      `--approval-mode=${setting.asks ? "default" : "yolo"}`,
    ],
    env: {
      GEMINI_CLI_NO_RELAUNCH: "1",
      GEMINI_CLI_TRUST_WORKSPACE: "true",
      // It gives git an empty editor, with which a rebase cannot go on.
      GIT_EDITOR: "true",
      GIT_SEQUENCE_EDITOR: "true",
      GEMINI_API_HEADERS_TIMEOUT_MS: `${MODEL_PATIENCE_MS}`,
    },
    files: {
      [`${setting.home}/.gemini/settings.json`]: JSON.stringify(configure(setting)),
      [`${setting.home}/.gemini/${RULES_FILE}`]: withoutIncludes(setting.rules),
      ...shell(setting).files,
    },
    authenticate: {
      // Signed in as `gateway`, it takes a preview model for an older one.
      methodId: "gemini-api-key",
      _meta: { "api-key": setting.model.key, gateway: { baseUrl: setting.model.baseUrl } },
    },
    hasTools: true,
  }),
};

/** It never reports a command's status, and our shell does. */
const shell = (setting: AgentSetting) => shellOnPath(`${setting.home}/.gemini/shell`, setting.shell);

function configure({ model, workFolders, toolsUrl, asks, hostedTools }: AgentSetting): object {
  return {
    general: {
      enableAutoUpdate: false,
      enableAutoUpdateNotification: false,
      plan: { enabled: false },
      sessionRetention: { enabled: false },
    },
    privacy: { usageStatisticsEnabled: false },
    context: {
      fileName: ["GEMINI.md", "AGENTS.md", RULES_FILE],
      // Its file tools reach no others.
      includeDirectories: workFolders,
    },
    tools: {
      exclude: hostedTools ? [] : ["google_web_search", "web_fetch"],
      confirmationRequired: asks ? ["run_shell_command"] : [],
      shell: { enableInteractiveShell: false, inactivityTimeout: 3600 },
    },
    mcpServers: { desk: { httpUrl: toolsUrl, timeout: TOOL_PATIENCE_MS, trust: true } },
    ...describeLimits(model.limits),
  };
}

function describeLimits(limits: ModelLimits): object {
  const { context, output, reasoning } = limits;
  const effort = effortIn("gemini", limits);
  const generateContentConfig = {
    ...((context || output) && { maxOutputTokens: replyTokens(limits) }),
    ...(reasoning === false && { thinkingConfig: null }),
    // A request may not hold both a level and a budget.
    ...(effort && { thinkingConfig: { thinkingLevel: effort.toUpperCase(), thinkingBudget: null } }),
  };
  return {
    // By itself it compacts at half of the window that it assumes.
    ...(context && {
      model: { compressionThreshold: Math.min(0.5, (context - replyTokens(limits)) / ASSUMED_WINDOW) },
    }),
    modelConfigs: { customOverrides: [{ match: { model: "chat-base" }, modelConfig: { generateContentConfig } }] },
  };
}

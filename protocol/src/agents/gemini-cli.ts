import { type AgentDescriptor, type AgentSetting, NODE, TOOL_PATIENCE_MS } from "./descriptor.ts";

export const geminiCli: AgentDescriptor = {
  name: "gemini-cli",
  label: "Gemini CLI",
  runtime: "gemini_cli",
  forgetsUnanswered: true,
  formats: ["gemini"],
  packages: { "@google/gemini-cli": "0.72.0" },
  smallestWindow: 32_000,
  stateFolders: [".gemini/tmp", ".gemini/projects.json"],

  launch: (setting) => ({
    command: [
      ...["/bin/sh", "-c", 'PATH="$0:$PATH" exec "$@"', shimFolder(setting)],
      NODE,
      `${setting.modules}/@google/gemini-cli/bundle/gemini.js`,
      "--acp",
      `--model=${setting.model.name}`,
      `--approval-mode=${setting.asks ? "default" : "yolo"}`,
    ],
    env: { GEMINI_CLI_NO_RELAUNCH: "1", GEMINI_CLI_TRUST_WORKSPACE: "true" },
    files: {
      [`${setting.home}/.gemini/settings.json`]: JSON.stringify(configure(setting)),
      [`${shimFolder(setting)}/bash`]: `#!/bin/sh\nPATH=\${PATH#*:} exec ${setting.shell} "$@"\n`,
    },
    authenticate: {
      methodId: "gateway",
      _meta: { "api-key": setting.model.key, gateway: { baseUrl: setting.model.baseUrl } },
    },
    hasTools: true,
  }),
};

/** It runs the `bash` on its PATH, and never reports a command's status. Ours does, and commands get the usual PATH. */
const shimFolder = ({ home }: AgentSetting) => `${home}/.gemini/shell`;

function configure({ workFolders, toolsUrl, asks, hostedTools }: AgentSetting): object {
  return {
    general: {
      enableAutoUpdate: false,
      enableAutoUpdateNotification: false,
      plan: { enabled: false },
      sessionRetention: { enabled: false },
    },
    privacy: { usageStatisticsEnabled: false },
    context: {
      fileName: ["GEMINI.md", "AGENTS.md"],
      // Its file tools reach no others.
      includeDirectories: workFolders,
    },
    tools: {
      exclude: hostedTools ? [] : ["google_web_search", "web_fetch"],
      confirmationRequired: asks ? ["run_shell_command"] : [],
      shell: { enableInteractiveShell: false, inactivityTimeout: 3600 },
    },
    mcpServers: { desk: { httpUrl: toolsUrl, timeout: TOOL_PATIENCE_MS, trust: true } },
  };
}

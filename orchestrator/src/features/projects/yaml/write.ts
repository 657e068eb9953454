import { agents, type Project } from "@deskhand/protocol";
import { Document, Scalar, visit } from "yaml";
import type { ProjectRow } from "../../../work/projects/tables.ts";
import type { AutomationRow } from "../../automations/tables.ts";
import { writeAutomation } from "./automations.ts";
import { API_VERSION, KIND } from "./manifest.ts";

/** Text that would not be read back as it is, unless it is in double quotes. */
const FRAGILE = /^[\s“„‘]|\u00A0|[ \t]\n*$/;

/** Variables and files are where secrets are kept, so they are left out. */
export function writeManifest(
  { name, repositories, settings }: Pick<Project, "name" | "repositories" | "settings">,
  { yamlStartup, yamlSetup }: Pick<ProjectRow, "yamlStartup" | "yamlSetup">,
  automations: AutomationRow[] = [],
): string {
  const { resolution, wipLimits } = settings;
  const spec = {
    description: settings.description,
    guidelines: settings.guidelines,
    technologies: settings.technologies,
    repositories: repositories.map(({ url, baseBranch, primary }) => ({ url, default_branch: baseBranch, primary })),
    git: {
      branch_pattern: settings.branchPattern,
      continue_branches: settings.continueBranches,
      specs: settings.specs,
      require_approval: settings.requireApproval,
    },
    startup: {
      setup: yamlSetup ?? undefined,
      script: yamlStartup ?? undefined,
      hold_seconds: settings.startupHoldSeconds,
      prepare: settings.prepare,
    },
    checks: new Map(settings.checks.map(({ name, command }) => [name, command])),
    checking: { rounds: settings.checkRounds, minutes: settings.checkMinutes, secrets: settings.checkSecrets },
    auto_start_backlog_tasks: settings.autoStart,
    kanban: { wip_limits: wipLimits },
    agent: {
      runtime: agents.find((agent) => agent.name === settings.agent)?.runtime,
      command: settings.agentCommand || null,
      permissions: settings.permissions,
      provider: settings.provider,
      model: settings.model,
      display: { resolution: `${resolution.width}x${resolution.height}` },
      hosted_tools: settings.hostedTools,
    },
    second_opinion: settings.secondOpinion,
    budget: { tokens: settings.budgetTokens, cost: settings.budgetCost },
    sandbox: {
      idle_minutes: settings.idleMinutes,
      cpus: settings.cpus,
      memory_mb: settings.memoryMb,
      disk_mb: settings.diskMb,
      profile: settings.profile,
      record: settings.record,
      network: settings.networkMode,
      allow_registries: settings.allowRegistries,
      allowed_hosts: settings.allowedHosts,
    },
    prompts: settings.prompts,
    stored_files: { sync_patterns: settings.syncPatterns, quota_mb: settings.filesQuotaMb },
    automations: automations.length > 0 ? automations.map(writeAutomation) : undefined,
  };
  const document = new Document({ apiVersion: API_VERSION, kind: KIND, metadata: { name }, spec });
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === "string" && FRAGILE.test(node.value)) node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return document.toString({ lineWidth: 0, doubleQuotedAsJSON: true });
}

import {
  agents,
  defaultProjectSettings as defaults,
  ProjectCheck,
  ProjectFile,
  ProjectSettings,
  StagePrompt,
  Variable,
  WipLimits,
} from "@deskhand/protocol";
import type * as z from "zod";
import { filePathFault, hostFault } from "../editing/checks.ts";
import { type Field, type Place, quoted } from "./field.ts";
import type { ManifestSettings } from "./manifest.ts";
import { readOpinion } from "./read-opinion.ts";

export const SETTING_KEYS = [
  "description",
  "guidelines",
  "technologies",
  "auto_start_backlog_tasks",
  "kanban",
  "git",
  "agent",
  "second_opinion",
  "budget",
  "sandbox",
  "checks",
  "checking",
  "prompts",
  "stored_files",
] as const;

const NAMED_RESOLUTIONS = new Map([
  ["720p", "1280x720"],
  ["1080p", "1920x1080"],
  ["1440p", "2560x1440"],
  ["4k", "3840x2160"],
  ["5k", "5120x2880"],
]);

/** A key with no value returns its setting to the default. */
function setting<Key extends keyof ProjectSettings>(
  key: Key,
  field: Field | undefined,
  read: (field: Field) => unknown,
): ManifestSettings {
  if (!field) return {};
  const value = field.blank ? defaults[key] : field.check(ProjectSettings.shape[key] as z.ZodType, read(field));
  return value === undefined ? {} : { [key]: value };
}

const text = (field: Field) => field.text();
const number = (field: Field) => field.number();
const boolean = (field: Field) => field.boolean();
const wordOrNull = (field: Field) => field.word() || null;
const words = (field: Field) =>
  (field.isText ? (field.word()?.split(/[,\n]/) ?? []) : field.items().map((item) => item.word())).flatMap(
    (word) => word?.trim() || [],
  );

export function readSettings(
  spec: Partial<Record<(typeof SETTING_KEYS)[number], Field>>,
  startup: { hold_seconds?: Field; prepare?: Field },
): { settings: ManifestSettings; providerPlace: Place | undefined } {
  const agent =
    spec.agent?.keys(
      "name",
      "runtime",
      "command",
      "permissions",
      "provider",
      "model",
      "credentials",
      "tools",
      "display",
      "hosted_tools",
    ) ?? {};
  const git = spec.git?.keys("branch_pattern", "continue_branches", "specs", "require_approval") ?? {};
  const checking = spec.checking?.keys("rounds", "minutes", "secrets") ?? {};
  const budget = spec.budget?.keys("tokens", "cost") ?? {};
  const display = agent.display?.keys("resolution", "fps") ?? {};
  const sandbox =
    spec.sandbox?.keys(
      "idle_minutes",
      "cpus",
      "memory_mb",
      "disk_mb",
      "profile",
      "record",
      "network",
      "allow_registries",
      "allowed_hosts",
      "variables",
      "files",
    ) ?? {};
  const stored = spec.stored_files?.keys("sync_patterns", "quota_mb") ?? {};
  agent.credentials?.warn("This key is ignored: the key of the connected provider is used instead.");
  agent.tools?.warn("This key is ignored: the agent always has its shell, its editor and the browser.");
  display.fps?.warn("This key is ignored: the desktop is streamed as it changes, at no fixed rate.");

  const settings = {
    ...setting("description", spec.description, text),
    ...setting("guidelines", spec.guidelines, text),
    ...setting("technologies", spec.technologies, words),
    ...setting("autoStart", spec.auto_start_backlog_tasks, boolean),
    ...setting("startupHoldSeconds", startup.hold_seconds, number),
    ...setting("prepare", startup.prepare, boolean),
    ...setting("checks", spec.checks, readChecks),
    ...setting("checkRounds", checking.rounds, number),
    ...setting("checkMinutes", checking.minutes, number),
    ...setting("checkSecrets", checking.secrets, boolean),
    ...readLimits(spec.kanban?.keys("wip_limits").wip_limits),
    ...setting("branchPattern", git.branch_pattern, (field) => field.word()),
    ...setting("continueBranches", git.continue_branches, words),
    ...setting("specs", git.specs, (field) => field.word()?.toLowerCase()),
    ...setting("requireApproval", git.require_approval, boolean),
    ...readAgent(agent.runtime, agent.name),
    ...setting("agentCommand", agent.command, text),
    ...setting("permissions", agent.permissions, (field) => field.word()),
    ...setting("provider", agent.provider, wordOrNull),
    ...setting("model", agent.model, wordOrNull),
    ...setting("hostedTools", agent.hosted_tools, boolean),
    ...readOpinion(spec.second_opinion),
    ...setting("budgetTokens", budget.tokens, number),
    ...setting("budgetCost", budget.cost, number),
    ...setting("resolution", display.resolution, readResolution),
    ...setting("idleMinutes", sandbox.idle_minutes, number),
    ...setting("cpus", sandbox.cpus, number),
    ...setting("memoryMb", sandbox.memory_mb, number),
    ...setting("diskMb", sandbox.disk_mb, number),
    ...setting("profile", sandbox.profile, (field) => field.word()?.toLowerCase()),
    ...setting("record", sandbox.record, boolean),
    ...setting("networkMode", sandbox.network, (field) => field.word()?.toLowerCase()),
    ...setting("allowRegistries", sandbox.allow_registries, boolean),
    ...setting("allowedHosts", sandbox.allowed_hosts, readHosts),
    ...setting("variables", sandbox.variables, readVariables),
    ...setting("files", sandbox.files, readFiles),
    ...setting("prompts", spec.prompts, readPrompts),
    ...setting("syncPatterns", stored.sync_patterns, (field) => field.items().flatMap((item) => item.word() || [])),
    ...setting("filesQuotaMb", stored.quota_mb, number),
  };
  return { settings, providerPlace: agent.provider?.place };
}

function readAgent(runtime: Field | undefined, name: Field | undefined): ManifestSettings {
  const match = (word: string | undefined) =>
    agents.find((agent) => [agent.name, agent.runtime].some((each) => each === word?.toLowerCase()));
  const wanted = runtime?.word();
  const named = match(name?.word());
  const agent = match(wanted) ?? named ?? agents[0];
  if (wanted && !match(wanted)) {
    runtime?.warn(`Deskhand cannot run ${quoted(wanted)}: ${agent.label} (${agent.runtime}) is used instead.`);
  }
  if (named !== agent) name?.warn(`This key is ignored: the agent goes by its program's name, ${agent.label}.`);
  return wanted || named ? { agent: agent.name } : {};
}

/** Zero and no value both mean no limit. */
function readLimits(field: Field | undefined): ManifestSettings {
  if (!field) return {};
  const wipLimits: Partial<WipLimits> = {};
  const stages = WipLimits.keyof().options;
  const given = field.keys(...stages);
  for (const stage of stages) {
    const limit = given[stage];
    if (limit) wipLimits[stage] = limit.blank ? null : limit.check(WipLimits.shape[stage], limit.number() || null);
  }
  return { wipLimits };
}

function readResolution(field: Field): ProjectSettings["resolution"] | undefined {
  const word = field.word();
  if (word === undefined) return undefined;
  const size = /^(\d+)\s*[x×]\s*(\d+)$/i.exec(NAMED_RESOLUTIONS.get(word.toLowerCase()) ?? word);
  if (size) return { width: Number(size[1]), height: Number(size[2]) };
  const names = [...NAMED_RESOLUTIONS.keys()].join(", ");
  return field.error(`Expected a size such as 1600x1000, or one of ${names}, but found ${quoted(word)}.`);
}

function readHosts(field: Field): string[] | undefined {
  const hosts = field.check(ProjectSettings.shape.allowedHosts, words(field));
  const fault = hosts?.map(hostFault).find(Boolean);
  return fault ? field.error(fault) : hosts;
}

function readVariables(map: Field): ProjectSettings["variables"] {
  return [...map.entries()].flatMap(
    ([name, field]) => field.check(Variable, { name, value: field.text() ?? "" }) ?? [],
  );
}

function readChecks(map: Field): ProjectSettings["checks"] {
  return [...map.entries()].flatMap(([name, field]) => {
    const command = field.text();
    return field.check(ProjectCheck, command === undefined ? command : { name, command }) ?? [];
  });
}

function readFiles(map: Field): ProjectSettings["files"] {
  return [...map.entries()].flatMap(([path, field]) => {
    const fault = filePathFault(path);
    return (fault ? field.error(fault) : field.check(ProjectFile, { path, content: field.text() ?? "" })) ?? [];
  });
}

function readPrompts(map: Field): ProjectSettings["prompts"] {
  const prompts = Object.entries(map.keys(...StagePrompt.options)).map(([stage, field]) => [stage, field.text()]);
  return Object.fromEntries(prompts.filter(([, prompt]) => prompt));
}

import { isDeepStrictEqual } from "node:util";
import { describeFaults, faultsOf, ProjectSettings, type YamlRemark } from "@deskhand/protocol";
import { UserError } from "../../../base/errors.ts";
import { parseRepositoryUrl } from "../../../services/git/upstream/url.ts";
import { settingsOf } from "../../../work/projects/queries.ts";
import { SCRIPT_KINDS } from "../../../work/projects/scripts.ts";
import { settingsFault } from "../editing/checks.ts";
import { type Draft, emptyDraft, primaryOf, repositoryAt, withChange, withRepository } from "../editing/draft.ts";
import type { Place } from "./field.ts";
import type { Manifest, ManifestRepository, ManifestSettings, ManifestTask } from "./manifest.ts";
import { invalidYaml } from "./remarks.ts";

export interface ApplyPlan {
  after: Draft;
  changes: string[];
  warnings: YamlRemark[];
  /** Where the file names each repository, by its id. */
  places: Map<string, Place>;
}

const settingKeys: Record<keyof ProjectSettings, string> = {
  description: "description",
  guidelines: "guidelines",
  technologies: "technologies",
  agent: "agent.runtime",
  agentCommand: "agent.command",
  permissions: "agent.permissions",
  provider: "agent.provider",
  model: "agent.model",
  hostedTools: "agent.hosted_tools",
  budgetTokens: "budget.tokens",
  budgetCost: "budget.cost",
  resolution: "agent.display.resolution",
  idleMinutes: "sandbox.idle_minutes",
  cpus: "sandbox.cpus",
  memoryMb: "sandbox.memory_mb",
  diskMb: "sandbox.disk_mb",
  profile: "sandbox.profile",
  record: "sandbox.record",
  wipLimits: "kanban.wip_limits",
  autoStart: "auto_start_backlog_tasks",
  secondOpinion: "second_opinion",
  branchPattern: "git.branch_pattern",
  continueBranches: "git.continue_branches",
  specs: "git.specs",
  requireApproval: "git.require_approval",
  variables: "sandbox.variables",
  files: "sandbox.files",
  networkMode: "sandbox.network",
  allowRegistries: "sandbox.allow_registries",
  allowedHosts: "sandbox.allowed_hosts",
  startupHoldSeconds: "startup.hold_seconds",
  prepare: "startup.prepare",
  checks: "checks",
  checkRounds: "checking.rounds",
  checkMinutes: "checking.minutes",
  checkSecrets: "checking.secrets",
  prompts: "prompts",
  syncPatterns: "stored_files.sync_patterns",
  filesQuotaMb: "stored_files.quota_mb",
};

/** Decides what a manifest makes of a project. What the file does not name stays as it is. */
export function planApply(manifest: Manifest, before: Draft | undefined): ApplyPlan {
  const start = before ?? emptyDraft(manifest.name);
  const errors: YamlRemark[] = [];
  const settings = mergeSettings(start.settings, manifest.settings);
  // Each value has been checked, but with those that are stored a list may be too long.
  const { error } = ProjectSettings.partial().safeParse(settings);
  const fault = error ? describeFaults(faultsOf(error)) : settingsFault(settings);
  if (fault) errors.push({ ...manifest.places.spec, message: fault });

  const plan: ApplyPlan = {
    after: { ...start, settings, yamlStartup: manifest.startup, yamlSetup: manifest.setup },
    changes: [],
    warnings: [],
    places: new Map(),
  };
  for (const repository of manifest.repositories ?? []) {
    try {
      planRepository(plan, repository);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      errors.push({ ...repository.place, message: error.message });
    }
  }
  if (errors.length > 0) throw invalidYaml(errors);

  for (const { id, name } of manifest.repositories ? start.repositories : []) {
    const message = `${name} is attached but not listed, and stays attached. Remove it in Settings → Repositories.`;
    if (!plan.places.has(id)) plan.warnings.push({ ...manifest.places.spec, key: "spec.repositories", message });
  }
  plan.changes = [...(before ? [] : ["Add the project"]), ...describeChanges(start, plan.after)];
  return plan;
}

function planRepository(plan: ApplyPlan, { url, baseBranch, primary, place }: ManifestRepository): void {
  const attached = repositoryAt(plan.after, url);
  if (attached && plan.places.has(attached.id)) throw new UserError("repeated", "This repository is listed twice.");
  if (attached) {
    const given = parseRepositoryUrl(url);
    plan.after = withChange(plan.after, attached.id, { baseBranch, primary: primary || undefined });
    if (given.url !== attached.url || given.credential) {
      const message = `It is attached already, as ${attached.url}: that address and its stored credential are used.`;
      plan.warnings.push({ ...place, message });
    }
  } else plan.after = withRepository(plan.after, { url, baseBranch, primary });
  const planned = repositoryAt(plan.after, url);
  if (planned) plan.places.set(planned.id, place);
}

/** Variables and files are merged by name, so that secrets entered in the page outlive an apply. */
function mergeSettings(stored: Partial<ProjectSettings>, wanted: ManifestSettings): Partial<ProjectSettings> {
  const current = settingsOf({ settings: stored });
  const { wipLimits, secondOpinion, variables, files, ...plain } = wanted;
  const merge = <T>(old: T[], given: T[], key: (item: T) => string) => [
    ...new Map([...old, ...given].map((item) => [key(item), item])).values(),
  ];
  const switched = plain.provider !== undefined && plain.provider !== current.provider;
  return {
    ...stored,
    ...(switched && { model: null }),
    ...plain,
    ...(wipLimits && { wipLimits: { ...current.wipLimits, ...wipLimits } }),
    ...(secondOpinion && { secondOpinion: { ...current.secondOpinion, ...secondOpinion } }),
    ...(variables && { variables: merge(current.variables, variables, ({ name }) => name) }),
    ...(files && { files: merge(current.files, files, ({ path }) => path) }),
  };
}

/** Names what changes, and never a value: it may be a secret. */
function describeChanges(before: Draft, after: Draft): string[] {
  const changes: string[] = [];
  for (const { id, name, url, baseBranch } of after.repositories) {
    const old = before.repositories.find((each) => each.id === id);
    if (!old) changes.push(`Attach ${url} as ${name}${baseBranch ? `, on ${baseBranch}` : ""}`);
    else if (old.baseBranch !== baseBranch) changes.push(`Base ${name} on ${baseBranch}`);
  }
  const primary = primaryOf(after);
  if (primary && primary.id !== primaryOf(before)?.id) changes.push(`Make ${primary.name} the primary repository`);
  const [was, now] = [settingsOf(before), settingsOf(after)];
  for (const key of ProjectSettings.keyof().options) {
    if (!isDeepStrictEqual(was[key], now[key])) changes.push(`Set ${settingKeys[key]}`);
  }
  for (const { fallback, key } of SCRIPT_KINDS) {
    if (before[fallback] !== after[fallback]) changes.push(`${after[fallback] === null ? "Remove" : "Set"} ${key}`);
  }
  return changes;
}

/** Tasks are known by title. A title that the file has twice stands for two tasks. */
export function tasksToAdd(wanted: ManifestTask[], known: string[]): ManifestTask[] {
  const unmatched = [...known];
  return wanted.filter(({ title }) => {
    const index = unmatched.indexOf(title);
    if (index >= 0) unmatched.splice(index, 1);
    return index < 0;
  });
}

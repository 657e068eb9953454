import { MessageText, NewRepository, ProjectName } from "@deskhand/protocol";
import { nameFault } from "../editing/checks.ts";
import { MAX_REPOSITORIES } from "../editing/draft.ts";
import { readAutomations } from "./automations.ts";
import { parseSource } from "./document.ts";
import { Field, quoted } from "./field.ts";
import { API_VERSION, KIND, type Manifest, type ManifestRepository, type ManifestTask } from "./manifest.ts";
import { readSettings, SETTING_KEYS } from "./read-settings.ts";
import { byLine, invalidYaml } from "./remarks.ts";

const MAX_TASKS = 1000;
const MAX_TITLE = 200;

/** The one place where a project's YAML is read. Throws `invalid_yaml` with every error that it finds. */
export function readManifest(text: string): Manifest {
  const source = parseSource(text);
  const file = new Field(source, source.document.contents, { line: 1, key: "" });
  const root = file.keys("apiVersion", "kind", "metadata", "spec");
  if (source.errors.length > 0) throw invalidYaml(source.errors);
  readHeader(file, "apiVersion", root.apiVersion, API_VERSION);
  readHeader(file, "kind", root.kind, KIND);
  // Slipped out from under `spec`, these would be ignored, and the project would be made without them.
  for (const [key, field] of file.entries()) {
    if (SPEC_KEYS.some((each) => each === key)) field.error('This key belongs under "spec". Indent it.');
  }

  const name = readName(root.metadata?.keys("name").name, root.metadata ?? file);
  const spec = root.spec?.keys(...SPEC_KEYS) ?? {};
  const startup: StartupFields = spec.startup?.isText
    ? { script: spec.startup }
    : (spec.startup?.keys(...STARTUP_KEYS) ?? {});
  const { settings, providerPlace } = readSettings(spec, startup);
  const setup = startup.setup?.text();
  const manifest = {
    name,
    settings,
    repositories: readRepositories(spec.repository, spec.repositories),
    startup: readStartup(startup),
    setup: setup?.trim() ? setup : null,
    tasks: readTasks(spec.tasks),
    automations: readAutomations(spec.automations),
    places: {
      spec: (root.spec ?? file).place,
      provider: providerPlace,
      startup: spec.startup?.place,
      setup: startup.setup?.place,
    },
  };
  if (source.errors.length > 0) throw invalidYaml(source.errors);
  return { ...manifest, warnings: byLine(source.warnings) };
}

const SPEC_KEYS = [...SETTING_KEYS, "repository", "repositories", "startup", "tasks", "automations"] as const;
const STARTUP_KEYS = ["script", "install", "start", "hold_seconds", "setup", "prepare"] as const;
type StartupFields = Partial<Record<(typeof STARTUP_KEYS)[number], Field>>;

function readHeader(file: Field, key: string, field: Field | undefined, expected: string): void {
  const found = field?.word();
  if (!field) file.error(`Add "${key}: ${expected}".`);
  else if (found !== undefined && found.toLowerCase() !== expected.toLowerCase()) {
    field.error(`Expected ${expected}, but found ${quoted(found)}.`);
  }
}

function readName(field: Field | undefined, parent: Field): string {
  if (!field) return parent.error('The project needs a name. Add "name" under "metadata".') ?? "";
  const name = field.check(ProjectName, field.word()) ?? "";
  const fault = nameFault(name);
  if (fault) field.error(fault);
  return name;
}

function readRepositories(one: Field | undefined, list: Field | undefined): ManifestRepository[] | undefined {
  if (!one && !list) return undefined;
  const fields = list?.items() ?? [];
  if (one && !one.blank) {
    if (fields.length > 0) one.error('Give either "repository" or "repositories", not both.');
    else fields.push(one);
  }
  if (fields.length > MAX_REPOSITORIES) return list?.error(`A project has at most ${MAX_REPOSITORIES} repositories.`);
  const found: ManifestRepository[] = [];
  for (const field of fields) {
    const repository = readRepository(field);
    if (!repository) continue;
    if (repository.primary && found.some(({ primary }) => primary)) field.error("Only one repository can be primary.");
    found.push(repository);
  }
  return found;
}

function readRepository(field: Field): ManifestRepository | undefined {
  const keys = field.isText ? undefined : field.keys("url", "default_branch", "branch", "primary");
  const address = keys ? keys.url : field;
  if (!address || address.blank) return field.error('A repository needs a "url".');
  const url = address.check(NewRepository.shape.url, address.word());
  const [branch, alias] = [keys?.default_branch, keys?.branch].map((each) =>
    each?.check(NewRepository.shape.baseBranch, each.word() || undefined),
  );
  if (branch && alias && branch !== alias) keys?.branch?.error('"default_branch" names another branch. Keep one.');
  const primary = keys?.primary?.boolean() ?? false;
  return url === undefined ? undefined : { url, baseBranch: branch ?? alias, primary, place: address.place };
}

function readStartup({ script, install, start }: StartupFields): string | null {
  const whole = script?.text();
  if (whole?.trim()) {
    for (const older of [install, start]) older?.warn('This key is ignored: "script" is used instead.');
    return whole;
  }
  const steps = [install, start].flatMap((step) => step?.text()?.trim() || []);
  return steps.length === 0 ? null : ["#!/usr/bin/env bash", "set -e", ...steps, ""].join("\n");
}

function readTasks(list: Field | undefined): ManifestTask[] {
  const fields = list?.items() ?? [];
  if (fields.length > MAX_TASKS) return list?.error(`A file lists at most ${MAX_TASKS} tasks.`) ?? [];
  return fields.flatMap((field) => {
    const keys = field.isText ? undefined : field.keys("title", "description", "skip_plan");
    const title = (keys ? keys.title : field)?.word();
    if (!title) return field.error('A task needs a "title".') ?? [];
    const prompt = field.check(MessageText, `${title}\n\n${keys?.description?.text() ?? ""}`.trim()) ?? "";
    // The prompt keeps the whole of a title that is too long for a card.
    const short = title
      .replace(/\s+/g, " ")
      .slice(0, MAX_TITLE)
      .replace(/\p{Cs}$/u, "")
      .trim();
    return { title: short, prompt, skipPlan: keys?.skip_plan?.boolean() ?? false };
  });
}

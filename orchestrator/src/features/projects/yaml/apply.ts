import {
  type Actor,
  type Applied,
  type ProjectYaml,
  plural,
  SPECS_BRANCH,
  type Subject,
  type YamlRemark,
} from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import { UserError } from "../../../base/errors.ts";
import { isAdministrator } from "../../../work/people/allowed.ts";
import { SCRIPT_KINDS } from "../../../work/projects/scripts.ts";
import { type ProjectRow, projects } from "../../../work/projects/tables.ts";
import { resolveUrl } from "../../../work/projects/urls.ts";
import { tasks } from "../../../work/tasks/tables.ts";
import type { ProjectsDependencies } from "../editing/projects.ts";
import type { Blame, Store } from "../editing/store.ts";
import { refuseStrandedTasks } from "../editing/stranding.ts";
import { asAllowed } from "../editing/vouch.ts";
import { planAutomations } from "./apply-automations.ts";
import type { Manifest, ManifestTask } from "./manifest.ts";
import { planApply, tasksToAdd } from "./plan.ts";
import { byLine, invalidYaml } from "./remarks.ts";

type Dependencies = ProjectsDependencies & { store: Store };

export async function applyManifest(
  dependencies: Dependencies,
  given: Manifest,
  row: ProjectRow | undefined,
  { dryRun, folder }: Omit<ProjectYaml, "yaml">,
  by: Actor,
  subject?: Subject,
): Promise<Applied> {
  const { db, store } = dependencies;
  // Resolving a path looks at the server's disk.
  const from = !subject || isAdministrator(subject) ? folder : undefined;
  const repositories = given.repositories?.map((each) => ({ ...each, url: resolveUrl(each.url, from) }));
  const manifest = await withoutMissingProvider(dependencies, { ...given, repositories }, row);
  const before = row && (await store.load(row));
  const { after: planned, changes, warnings, places } = planApply(manifest, before);
  const after = asAllowed(before, planned, subject);
  const unrecorded = tasksToAdd(manifest.tasks, row?.yamlTasks ?? []);
  const fresh = row ? await withoutExisting(dependencies, row, manifest.tasks, unrecorded) : unrecorded;
  const automations = await planAutomations(dependencies, manifest, after.id, by);
  changes.push(...automations.changes);
  warnings.push(...automations.warnings);

  const blame: Blame = ({ id }, error) => {
    const place = places.get(id);
    return place && error instanceof UserError ? invalidYaml([{ ...place, message: error.message }]) : error;
  };
  if (dryRun) await refuseStrandedTasks(db, before, after);
  else {
    const count = changes.length + fresh.length;
    const text = `Applied a YAML file, with ${plural(count, "change")}.`;
    if (count > 0)
      await store.save(before, after, { by, action: row ? "project.change" : "project.create", text }, blame);
    await automations.apply();
    const askedAt = new Date();
    for (const task of fresh)
      await dependencies.workflow.create(after.id, { ...task, start: false, waitsFor: [] }, { by, askedAt });
    const yamlTasks = [...(row?.yamlTasks ?? []), ...unrecorded.map(({ title }) => title)];
    if (unrecorded.length > 0) await db.update(projects).set({ yamlTasks }).where(eq(projects.id, after.id));
  }

  const projectId = row || !dryRun ? after.id : null;
  const overruled = projectId ? await overruledScripts(dependencies, manifest, projectId) : [];
  return {
    name: manifest.name,
    projectId,
    created: !row,
    changes: [...changes, ...fresh.map(({ title }) => `Add the task ${JSON.stringify(title)} to the backlog`)],
    warnings: byLine([...manifest.warnings, ...warnings, ...overruled]),
  };
}

/** A task that is there already, added by hand or by an apply that was cut short, is not added again. */
async function withoutExisting(
  { db }: Dependencies,
  project: ProjectRow,
  wanted: ManifestTask[],
  unrecorded: ManifestTask[],
): Promise<ManifestTask[]> {
  if (unrecorded.length === 0) return [];
  const existing = await db.select({ title: tasks.title }).from(tasks).where(eq(tasks.projectId, project.id));
  const titles = existing.map(({ title }) => title);
  const missing = new Set(tasksToAdd(wanted, titles));
  return unrecorded.filter((task) => missing.has(task));
}

/** A file from another installation may name a provider that is not connected here. Its model goes with it. */
async function withoutMissingProvider(
  { providers }: Dependencies,
  manifest: Manifest,
  row: ProjectRow | undefined,
): Promise<Manifest> {
  const { provider, model, ...settings } = manifest.settings;
  const place = manifest.places.provider;
  if (!provider || !place) return manifest;
  const connected = await providers.list();
  const found =
    connected.find(({ name }) => name === provider) ??
    connected.find(({ name }) => name.toLowerCase() === provider.toLowerCase());
  if (found) return { ...manifest, settings: { ...manifest.settings, provider: found.name } };

  const kept = connected.some(({ name }) => name === row?.settings.provider) ? row?.settings : undefined;
  const used = await providers.resolve({ provider: kept?.provider ?? null, model: kept?.model ?? null });
  const wanted = `The provider ${JSON.stringify(provider)} is not connected here`;
  const instead = used.scripted ? "the scripted model" : `${used.model} from ${used.provider}`;
  const message = `${wanted}: ${instead} is used instead${model ? ` of agent.model ${model}` : ""}. Connect it, and apply again.`;
  return { ...manifest, settings, warnings: [...manifest.warnings, { ...place, message }] };
}

async function overruledScripts(scripts: Dependencies, manifest: Manifest, id: string): Promise<YamlRemark[]> {
  const remarks: YamlRemark[] = [];
  for (const { name, path } of SCRIPT_KINDS) {
    const [place, given] = [manifest.places[name], manifest[name]];
    if (!place || given === null) continue;
    const { source, script } = await scripts[name].read(id);
    if (source !== "branch" || script.trim() === given.trim()) continue;
    remarks.push({ ...place, message: `This script does not run: ${path} on ${SPECS_BRANCH} is used instead.` });
  }
  return remarks;
}

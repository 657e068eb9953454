import { isDeepStrictEqual } from "node:util";
import { type Actor, MAX_AUTOMATIONS, type YamlRemark } from "@deskhand/protocol";
import { createEditing, settingsOf, tooMany } from "../../automations/editing.ts";
import { automationsOf } from "../../automations/store.ts";
import type { ProjectsDependencies } from "../editing/projects.ts";
import type { Manifest } from "./manifest.ts";

interface Plan {
  changes: string[];
  warnings: YamlRemark[];
  apply(): Promise<void>;
}

/** Whoever applies a file becomes the maker of each automation that it lists. Others stay as they are. */
export async function planAutomations(
  dependencies: ProjectsDependencies,
  { automations: wanted, places }: Manifest,
  projectId: string,
  by: Actor,
): Promise<Plan> {
  if (!wanted) return { changes: [], warnings: [], apply: async () => {} };
  const editing = createEditing(dependencies);
  const existing = await automationsOf(dependencies.db, projectId);
  const providers = await dependencies.providers.list();
  const unlisted = existing.filter((row) => !wanted.some(({ name }) => name === row.name));
  if (wanted.length + unlisted.length > MAX_AUTOMATIONS) throw tooMany();
  const warnings = unlisted.map(({ name }) => ({
    ...{ ...places.spec, key: "spec.automations" },
    message: `The automation ${name} is not listed, and stays. Delete it on the Automations page.`,
  }));

  const steps = wanted.flatMap(({ name, settings, place }) => {
    const old = existing.find((row) => row.name === name);
    const warn = (message: string) => warnings.push({ ...place, message });
    if (settings.hook && !old?.secret) warn('To get the secret of its address, use "deskhand automation rotate".');
    if (settings.provider && !providers.some((provider) => provider.name === settings.provider)) {
      warn(`The provider ${JSON.stringify(settings.provider)} is not connected here, so its runs will fail.`);
    }
    if (!old) return { name, verb: "Add", take: () => editing.add(projectId, { name, ...settings }, by) };
    const isSame = isDeepStrictEqual(settingsOf(old), settings);
    if (isSame && old.makerId === by.person?.id) return [];
    return { name, verb: isSame ? "Become the maker of" : "Change", take: () => editing.update(old.id, settings, by) };
  });
  return {
    changes: steps.map(({ verb, name }) => `${verb} the automation ${JSON.stringify(name)}`),
    warnings,
    async apply() {
      for (const { take } of steps) await take();
    },
  };
}

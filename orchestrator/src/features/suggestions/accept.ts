import {
  type AcceptedSuggestion,
  type Actor,
  checkPart,
  describePart,
  listOf,
  MAX_CHECKS,
  normalizeText,
  type Project,
  ProjectSettings,
  variablePart,
} from "@deskhand/protocol";
import { conflict } from "../../base/errors.ts";
import { refuse, settingsFault } from "../projects/editing/checks.ts";
import type { Projects } from "../projects/editing/projects.ts";
import type { StartupScripts } from "../startup/startup.ts";

export interface AcceptNeeds {
  projects: Pick<Projects, "show" | "update">;
  scripts: Record<"setup" | "startup", Pick<StartupScripts, "read" | "save">>;
}

export async function presentSetUp({ projects, scripts }: AcceptNeeds, projectId: string) {
  const [setup, startup, { settings }] = await Promise.all([
    scripts.setup.read(projectId),
    scripts.startup.read(projectId),
    projects.show(projectId),
  ]);
  return { setup, startup, variables: settings.variables, checks: settings.checks };
}
type Present = Awaited<ReturnType<typeof presentSetUp>>;

export function conflictsOf(wanted: Omit<AcceptedSuggestion, "replace">, present: Present): string[] {
  const scripts = (["setup", "startup"] as const).filter((kind) => {
    const { script } = present[kind];
    return wanted[kind].trim() && script.trim() && script !== normalizeText(wanted[kind]);
  });
  const variables = wanted.variables.filter(({ name, value }) =>
    present.variables.some((each) => each.name === name && each.value !== value),
  );
  const checks = wanted.checks.filter(({ name, command }) =>
    present.checks.some((each) => each.name === name && each.command !== command),
  );
  return [...scripts, ...variables.map(({ name }) => variablePart(name)), ...checks.map(({ name }) => checkPart(name))];
}

const withNamed = <T extends { name: string }>(present: T[], added: T[]): T[] => [
  ...present.filter(({ name }) => !added.some((each) => each.name === name)),
  ...added,
];

/** All is checked before anything is written. If a push fails midway, accepting again writes the rest. */
export async function accept(
  needs: AcceptNeeds,
  projectId: string,
  wanted: AcceptedSuggestion,
  by: Actor,
): Promise<Project> {
  const { projects, scripts } = needs;
  const present = await presentSetUp(needs, projectId);
  const unasked = conflictsOf(wanted, present).filter((part) => !wanted.replace.includes(part));
  if (unasked.length > 0) {
    const parts = listOf(unasked.map(describePart));
    const message = `This would replace ${parts}, so nothing was changed. Choose whether to keep or replace what is there.`;
    throw conflict("suggestion_conflict", message, unasked);
  }
  const addTo = ({ variables, checks }: Pick<Present, "variables" | "checks">) => ({
    ...(wanted.variables.length > 0 && { variables: withNamed(variables, wanted.variables) }),
    ...(wanted.checks.length > 0 && { checks: withNamed(checks, wanted.checks) }),
  });
  const merged = ProjectSettings.partial().safeParse(addTo(present));
  const tooMany = `A project has at most 200 variables and ${MAX_CHECKS} checks.`;
  refuse("bad_setting", merged.success ? settingsFault(merged.data) : tooMany);

  const save = async (kind: "setup" | "startup") => {
    if (wanted[kind].trim()) await scripts[kind].save(projectId, { script: wanted[kind], seen: present[kind].commit });
  };
  await save("startup");
  if (wanted.variables.length + wanted.checks.length > 0) {
    const { settings } = await projects.show(projectId);
    await projects.update(projectId, { settings: addTo(settings) }, by);
  }
  // Last, because it starts a build, which should have the variables.
  await save("setup");
  return projects.show(projectId);
}

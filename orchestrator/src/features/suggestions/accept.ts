import {
  type AcceptedSuggestion,
  type Actor,
  describePart,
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
  return { setup, startup, variables: settings.variables };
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
  return [...scripts, ...variables.map(({ name }) => variablePart(name))];
}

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
    const parts = new Intl.ListFormat("en").format(unasked.map(describePart));
    const message = `This would replace ${parts}, so nothing was changed. Choose whether to keep or replace what is there.`;
    throw conflict("suggestion_conflict", message, unasked);
  }
  const addTo = (variables: Present["variables"]) => [
    ...variables.filter(({ name }) => !wanted.variables.some((each) => each.name === name)),
    ...wanted.variables,
  ];
  const merged = ProjectSettings.pick({ variables: true }).safeParse({ variables: addTo(present.variables) });
  refuse("bad_setting", merged.success ? settingsFault(merged.data) : "A project has at most 200 variables.");

  const save = async (kind: "setup" | "startup") => {
    if (wanted[kind].trim()) await scripts[kind].save(projectId, { script: wanted[kind], seen: present[kind].commit });
  };
  await save("startup");
  if (wanted.variables.length > 0) {
    const { settings } = await projects.show(projectId);
    await projects.update(projectId, { settings: { variables: addTo(settings.variables) } }, by);
  }
  // Last, because it starts a build, which should have the variables.
  await save("setup");
  return projects.show(projectId);
}

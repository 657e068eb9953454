import { listOf } from "@deskhand/protocol";
import { DAY_MS } from "../../base/durations.ts";
import type { Edit } from "../../services/environments/environments.ts";
import type { Built, EnvironmentRow, Inputs } from "../../services/environments/tables.ts";
import type { Recipe } from "./recipe.ts";

export type Standing = Omit<EnvironmentRow, "projectId">;
type Wanted = Pick<Recipe, "source" | "script" | "inputs" | "key">;

export const BLANK: Standing = { built: null, failure: null, wantedBy: null, usedAt: null, script: null };

const FIRST_RETRY_MS = 5 * 60_000;

const NAMES: Record<keyof Inputs, string> = {
  place: "the repositories",
  script: "the script",
  dependencies: "the dependency files",
  settings: "the settings",
  image: "the desktop image",
};

/** A sentence that names what has changed since the build, or null. */
export function changesSince({ inputs }: Built, now: Inputs): string | null {
  const changed = (Object.keys(NAMES) as (keyof Inputs)[]).filter((part) => inputs[part] !== now[part]);
  if (changed.length === 0) return null;
  return `It was built before a change to ${listOf(changed.map((part) => NAMES[part]))}.`;
}

/** What is kept as the row's `script`. */
export const scriptOf = ({ script, inputs }: Wanted): string | null => (script === null ? null : inputs.script);

function isDue({ built, failure, usedAt }: Standing, { inputs, key }: Wanted, now: number): boolean {
  if (!usedAt) return false;
  // Time alone never repeats a failed build: it takes a change, or a task that starts a good while later.
  if (failure) {
    const pauseMs = Math.min(DAY_MS, FIRST_RETRY_MS * 4 ** (failure.count - 1));
    return failure.key !== key || usedAt.getTime() - failure.at > pauseMs;
  }
  if (!built || changesSince(built, inputs)) return true;
  return now - built.at > DAY_MS && usedAt.getTime() > built.at;
}

/** How a project's row must change, now that this is its recipe. Null leaves it as it is. */
export function decide(row: Standing, recipe: Wanted, now: number): Edit | null {
  const edit: Edit = {};
  const script = scriptOf(recipe);
  if (script !== row.script) Object.assign(edit, { script }, script && { usedAt: new Date(now) });

  // An outdated one is better than none, unless it is for other repositories or its script was taken away.
  const { built } = row;
  const withdrawn = recipe.source === "none" || (script === null && built?.source !== "toolchains");
  if (built && (withdrawn || built.inputs.place !== recipe.inputs.place)) edit.built = null;

  if (recipe.source === "none") {
    if (row.failure || row.wantedBy) Object.assign(edit, { failure: null, wantedBy: null });
  } else if (!row.wantedBy && isDue({ ...row, ...edit }, recipe, now)) edit.wantedBy = "deskhand";
  return Object.keys(edit).length > 0 ? edit : null;
}

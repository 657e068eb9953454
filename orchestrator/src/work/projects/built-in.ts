import { BUILT_IN_PROJECT } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import { conflict } from "../../base/errors.ts";
import type { Draft } from "../../features/projects/editing/draft.ts";
import { projects } from "./tables.ts";

/** Holds the tests of providers while they run, and what they spent. It is made by the first, and is in no list. */
export const TRIAL_PROJECT = { id: "_provider-tests", name: "(provider tests)" } as const;

/** The projects that no person added. */
export const BUILT_IN_IDS = [BUILT_IN_PROJECT.id, TRIAL_PROJECT.id];

export async function ensureBuiltInProject(db: Db): Promise<void> {
  await db.insert(projects).values(BUILT_IN_PROJECT).onConflictDoNothing();
}

/** Only its settings can change. No draft stands for deleting it. */
export function guardBuiltIn(id: string, draft?: Draft): void {
  if (id !== BUILT_IN_PROJECT.id || (draft?.name === BUILT_IN_PROJECT.name && draft.repositories.length === 0)) return;
  throw conflict(
    "built_in",
    `"${BUILT_IN_PROJECT.name}" is built in: it cannot be deleted, renamed or given a repository. Add a project instead.`,
  );
}

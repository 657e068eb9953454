import { BUILT_IN_PROJECT } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import { projects } from "./tables.ts";

/** Holds the tests of providers while they run, and what they spent. It is made by the first, and is in no list. */
export const TRIAL_PROJECT = { id: "_provider-tests", name: "(provider tests)" } as const;

/** The projects that no person added. */
export const BUILT_IN_IDS = [BUILT_IN_PROJECT.id, TRIAL_PROJECT.id];

export async function ensureBuiltInProject(db: Db): Promise<void> {
  await db
    .insert(projects)
    .values({ ...BUILT_IN_PROJECT, settings: { record: true } })
    .onConflictDoNothing();
}

import { BUILT_IN_PROJECT, isQuickTasks, quickTasksOf } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import { projects } from "./tables.ts";

/** Holds the tests of providers while they run, and what they spent. It is made by the first, and is in no list. */
export const TRIAL_PROJECT = { id: "_provider-tests", name: "(provider tests)" } as const;

/** The projects that no person added. */
export const isBuiltIn = (id: string): boolean => isQuickTasks(id) || id === TRIAL_PROJECT.id;

export async function ensureQuickTasks(db: Db, personId: string): Promise<void> {
  await db
    .insert(projects)
    .values({ id: quickTasksOf(personId), name: BUILT_IN_PROJECT.name, settings: { record: true } })
    .onConflictDoNothing();
}

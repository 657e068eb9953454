import { BUILT_IN_PROJECT, isQuickTasks } from "@deskhand/protocol";
import { conflict } from "../../../base/errors.ts";
import type { Draft } from "./draft.ts";

/** Only its settings can change. No draft stands for deleting it. */
export function guardBuiltIn(id: string, draft?: Draft): void {
  if (!isQuickTasks(id) || (draft?.name === BUILT_IN_PROJECT.name && draft.repositories.length === 0)) return;
  throw conflict(
    "built_in",
    `"${BUILT_IN_PROJECT.name}" is built in: it cannot be deleted, renamed or given a repository. Add a project instead.`,
  );
}

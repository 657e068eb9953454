import { type Actor, someOf } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import type { Conflict, Workflow } from "../../work/board/workflow.ts";
import type { TaskRepository } from "../../work/tasks/repositories.ts";
import { unresolved } from "./tables.ts";

const MAX_NAMED_FILES = 10;
export const MAX_CONFLICT_PATHS = 200;

export const named = (paths: string[]): string => someOf(paths, MAX_NAMED_FILES);

/** A branch that the task continued is never rebased. */
export function conflictIn(
  { name, baseBranch, continuedFrom }: TaskRepository,
  { paths, rebaseFrom }: { paths: string[]; rebaseFrom: string | null },
): Conflict {
  const rebase = rebaseFrom !== null && continuedFrom === null && { rebaseFrom };
  return { repository: name, baseBranch, paths: paths.slice(0, MAX_CONFLICT_PATHS), ...rebase };
}

/** Asks the agent to resolve conflicts with the base branch. The end of its turn is held to that. */
export async function handBack(
  { db, workflow }: { db: Db; workflow: Pick<Workflow, "conflicted"> },
  taskId: string,
  conflicts: Conflict[],
  by?: Actor,
): Promise<void> {
  await db
    .insert(unresolved)
    .values({ taskId, handedBack: true })
    .onConflictDoUpdate({ target: unresolved.taskId, set: { handedBack: true } });
  await workflow.conflicted(taskId, conflicts, by);
}

import type { Db } from "../../base/db/db.ts";
import type { Git } from "../../services/git/context/git.ts";
import type { RepositoryRow } from "../../work/projects/tables.ts";
import { formerBasesOf } from "../../work/tasks/stack.ts";
import { openObjects } from "./objects.ts";

/** Where a task's own commits begin: where it left its base branch, or a task below it that has since been squashed. */
export async function forkPointOf(
  { db, git }: { db: Db; git: Git },
  taskId: string,
  repository: RepositoryRow,
  commit: string,
): Promise<string | null> {
  const objects = openObjects(git, repository.id);
  let fork = await git.forkPoint(repository, commit);
  for (const baseBranch of await formerBasesOf(db, { taskId, repositoryId: repository.id })) {
    const former = await git.forkPoint({ id: repository.id, baseBranch }, commit);
    if (former !== null && (fork === null || (await objects.contains(former, fork)))) fork = former;
  }
  return fork;
}

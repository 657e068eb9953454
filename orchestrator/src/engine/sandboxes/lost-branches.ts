import { conflict } from "../../base/errors.ts";
import { type Git, servedRef } from "../../services/git/context/git.ts";
import type { TaskRepository } from "../../work/tasks/repositories.ts";
import type { TaskRow } from "../../work/tasks/tables.ts";

/** Refuses to begin a task whose base branch, or the branch that it is to continue, has been deleted upstream. */
export async function refuseLostBranches(
  git: Pick<Git, "hasLostBase" | "resolve">,
  { branch, stage }: Pick<TaskRow, "branch" | "stage">,
  repositories: TaskRepository[],
): Promise<void> {
  // A done task starts only on the volume that it has, and its branches are often deleted after the merge.
  if (branch === null || stage === "done") return;
  for (const repository of repositories) {
    const { name, baseBranch, continuedFrom } = repository;
    // Once the task has begun, the mirror serves its branch whatever upstream has.
    if (continuedFrom !== null && (await git.resolve(repository, servedRef(branch))) === null) {
      const lost = `${name} no longer has the branch ${branch}, which this task was to continue.`;
      throw conflict("branch_missing", `${lost} Push it again and resume, or delete this task.`);
    }
    if (await git.hasLostBase(repository, branch)) {
      const lost = `${name} no longer has a branch ${baseBranch}, which this task starts from.`;
      throw conflict("base_missing", `${lost} Push it again, or give the project its new name, and then resume.`);
    }
  }
}

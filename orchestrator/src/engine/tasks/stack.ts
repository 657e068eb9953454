import type { Db } from "../../base/db/db.ts";
import { conflict, UserError } from "../../base/errors.ts";
import type { Git } from "../../services/git/context/git.ts";
import type { StagedTask } from "../../work/aggregate/lock.ts";
import { type Pin, pinRepositories } from "../../work/board/pin.ts";
import type { RepositoryRow } from "../../work/projects/tables.ts";
import { repositoriesOfTask } from "../../work/tasks/repositories.ts";
import { ownerOfBranch } from "../../work/tasks/stack.ts";
import { addNotice } from "../../work/threads/entries.ts";

/** The task whose branch a new one chose as its base, and what the new one pins. */
export interface Stack {
  below: { id: string; number: number; branch: string };
  pins: Pin[];
}

/** Null when no unfinished task has that branch. The new task is stacked in each repository that the branch is in. */
export async function checkStack(
  { db, git }: { db: Db; git: Pick<Git, "findBase"> },
  projectId: string,
  asked: string,
): Promise<Stack | null> {
  const branch = asked.replace(/^refs\/heads\//, "");
  const below = branch.includes("\0") ? undefined : await ownerOfBranch(db, projectId, branch);
  if (!below) return null;
  const { id, number } = below;
  if (below.stage === "cancelled") {
    throw conflict("branch_in_use", `${branch} belongs to #${number}, which was cancelled. Resume it to build on it.`);
  }

  const hasBranch = (repository: RepositoryRow) =>
    git.findBase(repository, branch).then(
      () => true,
      (error: unknown) =>
        error instanceof UserError && error.code === "branch_not_found" ? false : Promise.reject(error),
    );
  const pins: Pin[] = [];
  for (const repository of await repositoriesOfTask(db, below)) {
    if (repository.removedAt !== null) continue;
    pins.push({ id: repository.id, baseBranch: (await hasBranch(repository)) ? branch : repository.baseBranch });
  }
  if (!pins.some(({ baseBranch }) => baseBranch === branch)) {
    const remedy = "Add this task once that has a commit upstream, or have this one wait for it.";
    throw new UserError("branch_not_found", `#${number} has pushed nothing to ${branch} yet. ${remedy}`);
  }
  return { below: { id, number, branch }, pins };
}

export async function pinStack(task: StagedTask, { below, pins }: Stack): Promise<void> {
  if ((await ownerOfBranch(task.tx, task.projectId, below.branch))?.id !== below.id) {
    throw conflict("base_changed", `#${below.number} has just been merged or deleted. Choose the base again.`);
  }
  await pinRepositories(task, pins);
  await addNotice(task, "info", `This task is stacked on #${below.number}, and can merge once that has.`);
}

import type { Db } from "../../base/db/db.ts";
import { conflict } from "../../base/errors.ts";
import type { Git } from "../../services/git/context/git.ts";
import type { StagedTask } from "../../work/aggregate/lock.ts";
import { pinRepositories } from "../../work/board/pin.ts";
import { repositoriesOf } from "../../work/projects/queries.ts";
import type { RepositoryRow } from "../../work/projects/tables.ts";
import { checkStack, pinStack, type Stack } from "./stack.ts";

/** The primary repository, with the branch that a new task chose in place of the project's; or a stack. */
export type ChosenBase = Pick<RepositoryRow, "id" | "baseBranch"> | Stack;

export async function checkBase(
  { db, git }: { db: Db; git: Pick<Git, "findBase"> },
  projectId: string,
  asked: string,
): Promise<ChosenBase> {
  const [primary] = await repositoriesOf(db, projectId);
  if (!primary) {
    throw conflict("no_repository", `This project has no repository, so it has no branch ${JSON.stringify(asked)}.`);
  }
  const stack = await checkStack({ db, git }, projectId, asked);
  return stack ?? { id: primary.id, baseBranch: await git.findBase(primary, asked) };
}

/** A task that chooses its base pins at once, since the choice was made for the repositories as they are now. */
export async function pinBase(task: StagedTask, chosen: ChosenBase): Promise<void> {
  if ("below" in chosen) return pinStack(task, chosen);
  const [primary, ...others] = await repositoriesOf(task.tx, task.projectId);
  if (primary?.id !== chosen.id) {
    throw conflict("project_changed", "The project's primary repository has just changed. Add the task again.");
  }
  await pinRepositories(task, [chosen, ...others]);
}

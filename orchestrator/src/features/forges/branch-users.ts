import { can, NOBODY } from "@deskhand/protocol";
import { and, eq, inArray, isNull, ne, or } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { conflict } from "../../base/errors.ts";
import type { Git } from "../../services/git/context/git.ts";
import { projects, type RepositoryRow, repositories } from "../../work/projects/tables.ts";
import { taskRepositories, tasks } from "../../work/tasks/tables.ts";

// Who else, in any project here, has a use for a branch.

interface Needs {
  db: Db;
  git: Pick<Git, "defaultBranchOf" | "isSameRepository">;
}

async function firstIn<Row extends { theirs: RepositoryRow }>({ git }: Needs, ours: RepositoryRow, rows: Row[]) {
  for (const row of rows) if (await git.isSameRepository(ours, row.theirs)) return row;
  return undefined;
}

/** A cancelled task keeps its branch, since it can be resumed. */
export async function refuseTaken(
  needs: Needs,
  ours: RepositoryRow[],
  branch: string,
  subject = NOBODY,
): Promise<void> {
  const rows = await needs.db
    .select({ number: tasks.number, stage: tasks.stage, project: projects.name, theirs: repositories })
    .from(tasks)
    .innerJoin(projects, eq(projects.id, tasks.projectId))
    .innerJoin(repositories, eq(repositories.projectId, projects.id))
    .where(and(eq(tasks.branch, branch), ne(tasks.stage, "done")));
  for (const repository of ours) {
    const user = await firstIn(needs, repository, rows);
    if (!user) continue;
    const isOurs = user.theirs.projectId === repository.projectId;
    if (!isOurs && !can(subject, "read", user.theirs)) {
      throw conflict(
        "branch_in_use",
        `${branch} is in use elsewhere. Choose another branch, or use it as the task's base.`,
      );
    }
    const whose = isOurs ? "" : ` of the project ${user.project}`;
    const remedy =
      user.stage === "cancelled" ? ", which is cancelled. Resume or delete that task" : ". Give the work to that task";
    throw conflict("branch_in_use", `${branch} is in use by #${user.number}${whose}${remedy}.`);
  }
}

/** Work reaches a base branch only through a review: the new task's base, a project's, a task's or upstream's own. */
export async function refuseBase(
  needs: Needs,
  repository: RepositoryRow,
  branch: string,
  base: string | undefined,
): Promise<void> {
  const { db, git } = needs;
  const pinned = db
    .select({ id: taskRepositories.repositoryId })
    .from(taskRepositories)
    .innerJoin(tasks, eq(tasks.id, taskRepositories.taskId))
    .where(and(eq(taskRepositories.baseBranch, branch), ne(tasks.stage, "done")));
  const rows = await db
    .select({ theirs: repositories })
    .from(repositories)
    .where(
      and(isNull(repositories.removedAt), or(eq(repositories.baseBranch, branch), inArray(repositories.id, pinned))),
    );
  const isBase =
    [base, repository.baseBranch].includes(branch) ||
    branch === (await git.defaultBranchOf(repository)) ||
    (await firstIn(needs, repository, rows));
  if (!isBase) return;
  throw conflict(
    "base_branch",
    `${branch} is a base branch of ${repository.name}, which takes work only after a review. Use it as the task's base instead.`,
  );
}

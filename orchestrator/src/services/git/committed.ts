import type { Db } from "../../base/db/db.ts";
import { repositoriesOfTask, type TaskRepository } from "../../work/tasks/repositories.ts";
import type { TaskRow } from "../../work/tasks/tables.ts";
import { type Git, workRef } from "./context/git.ts";
import { findBranch } from "./pushes/rows.ts";

/** The head of a task's working branch, in a repository where that has left its start. */
export interface Work {
  repository: TaskRepository;
  head: string;
}

/** What a merge would take now, the primary repository's first. Approvals, checks and opinions are all about this. */
export async function committedWork(
  { db, git }: { db: Db; git: Pick<Git, "resolve"> },
  task: TaskRow,
): Promise<Work[]> {
  const { branch } = task;
  if (branch === null) return [];
  const heads = (await repositoriesOfTask(db, task)).map(async (repository) => ({
    repository,
    head: await git.resolve(repository, workRef(branch)),
  }));
  return workAmong(db, task, await Promise.all(heads));
}

/** The same, of heads that have been read already. */
export async function workAmong(
  db: Db,
  task: TaskRow,
  heads: { repository: TaskRepository; head: string | null }[],
): Promise<Work[]> {
  const work: Work[] = [];
  for (const { repository, head } of heads) {
    const key = { taskId: task.id, repositoryId: repository.id, name: task.branch ?? "" };
    if (head && head !== (await findBranch(db, key))?.start) work.push({ repository, head });
  }
  return work;
}

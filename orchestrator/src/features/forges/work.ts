import { upstreamRef, workRef } from "../../services/git/context/git.ts";
import type { RepositoryRow } from "../../work/projects/tables.ts";
import { repositoriesOfTask } from "../../work/tasks/repositories.ts";
import type { TaskRow } from "../../work/tasks/tables.ts";
import { forkPointOf } from "../changes/fork-point.ts";
import { prepareLanding } from "../changes/landing.ts";
import { openObjects } from "../changes/objects.ts";
import type { Context } from "./context.ts";

/** What merging the task's branch would come to, by the mirror. Null if the task has committed nothing there. */
export async function tryMerging({ db, git, author }: Context, task: TaskRow, repository: RepositoryRow) {
  const head = task.branch === null ? null : await git.resolve(repository, workRef(task.branch));
  if (task.branch === null || head === null) return null;
  const base = await git.resolve(repository, upstreamRef(repository.baseBranch));
  const fork = await forkPointOf({ db, git }, task.id, repository, head);
  if (fork === head) return null;
  // As a squash, so that work which was squashed or rebased onto the base branch counts as being there.
  const candidate = { branch: task.branch, head, base, fork, title: task.title, author: await author() };
  const landing = await prepareLanding(openObjects(git, repository.id), { ...candidate, method: "squash" });
  return { repository, head, fork, landing };
}

/** The repositories in which the task has commits that their base branches lack. */
export async function unmergedWork(context: Context, task: TaskRow) {
  const found = [];
  for (const repository of await repositoriesOfTask(context.db, task)) {
    const work = await tryMerging(context, task, repository);
    if (work && work.landing.kind !== "there") found.push(work);
  }
  return found;
}

import { MAX_LISTED_COMMITS, type Mark, timelineBounds } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import { type Git, servedRef } from "../../services/git/context/git.ts";
import { findBranch } from "../../services/git/pushes/rows.ts";
import { repositoriesOfTask, type TaskRepository } from "../../work/tasks/repositories.ts";
import type { TaskRow } from "../../work/tasks/tables.ts";
import { findMerge } from "../changes/merges.ts";

export interface CommitNeeds {
  db: Db;
  git: Pick<Git, "run" | "mirrorPath">;
}

async function commitsIn({ db, git }: CommitNeeds, task: TaskRow, repository: TaskRepository): Promise<Mark[]> {
  const pushed = await findBranch(db, { taskId: task.id, repositoryId: repository.id, name: task.branch ?? "" });
  if (!pushed?.commit) return [];
  // Once it is merged, the base branch holds the task's commits too.
  const merge = await findMerge(db, task.id, repository.id);
  const listed = await git.run(git.mirrorPath(repository.id), [
    ...["rev-list", "--ignore-missing", "--no-commit-header", "--encoding=UTF-8", `--max-count=${MAX_LISTED_COMMITS}`],
    `--format=%at %<(${timelineBounds.text},trunc)%s`,
    ...[pushed.commit, `^${merge?.fork ?? servedRef(repository.baseBranch)}`, "--"],
  ]);
  return [...listed.matchAll(/^(\d+) (.*)$/gm)].map(([, seconds, subject = ""]) => ({
    kind: "commit",
    // Git drops the fraction of a second. Rounded up, the mark follows the command that made the commit.
    at: (Number(seconds) + 1) * 1000,
    seq: null,
    text: subject.trimEnd(),
  }));
}

/** A task's pushed commits, by their authors' times. One that claims a time outside the task's life is left out. */
export async function commitMarks(needs: CommitNeeds, task: TaskRow): Promise<Mark[]> {
  const repositories = await repositoriesOfTask(needs.db, task);
  const all = await Promise.all(repositories.map((repository) => commitsIn(needs, task, repository)));
  return all.flat().filter(({ at }) => at >= task.createdAt.getTime() && at <= Date.now() + 1000);
}

import type { Db } from "../../base/db/db.ts";
import { type Git, upstreamRef } from "../../services/git/context/git.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import { repositoriesOf } from "../../work/projects/queries.ts";
import type { TaskRepository } from "../../work/tasks/repositories.ts";
import { tasksThatStoodOn, userOfBranch } from "../../work/tasks/stack.ts";
import type { TaskRow } from "../../work/tasks/tables.ts";

interface Needs {
  db: Db;
  git: Pick<Git, "resolve" | "deleteUpstream">;
  workflow: Pick<Workflow, "show">;
}

/** Deletes a merged task's branch upstream where that loses nothing. Returns a sentence on what became of it. */
export async function deleteBranch(
  { db, git, workflow }: Needs,
  task: TaskRow,
  { repository, head }: { repository: TaskRepository; head: string },
): Promise<string> {
  const branch = task.branch ?? "";
  const name = `${branch} of ${repository.name}`;
  const kept = (why: string) => `Kept ${name}. ${why}`;
  if (repository.continuedFrom !== null) return kept("The task continued it, and such a branch is never deleted.");
  const attached = (await repositoriesOf(db, task.projectId)).find(({ id }) => id === repository.id);
  if (attached?.baseBranch === branch) return kept("It is the project's base branch.");
  const user = await userOfBranch(db, repository.id, branch);
  if (user) return kept(`#${user.number} ${user.branch === branch ? "continues it" : "has it as its base"}.`);
  const upstream = await git.resolve(repository, upstreamRef(branch));
  if (upstream === null) return `${name} is not upstream.`;

  for (const taskId of await tasksThatStoodOn(db, repository.id, branch)) {
    const { number, pullRequests } = await workflow.show(taskId);
    const pull = pullRequests.find((each) => each.repository === repository.name);
    // A forge closes the pull requests whose base is deleted, and it may not have been given the new one yet.
    if (pull?.state === "open" || pull?.state === "opening")
      return kept(`#${number} has a pull request that was opened against it.`);
  }
  const result = await git.deleteUpstream(repository, branch, head);
  if (result.kind === "ok") return `Deleted ${name}.`;
  return kept(result.kind === "moved" ? "It is no longer at the commit that was merged." : result.reason);
}

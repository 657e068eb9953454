import { storable } from "../../base/db/text.ts";
import { conflict } from "../../base/errors.ts";
import { createLocks } from "../../base/locks.ts";
import type { StagedTask } from "../../work/aggregate/lock.ts";
import { pinContinued } from "../../work/board/branch.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import { findSettings, repositoriesOf } from "../../work/projects/queries.ts";
import type { RepositoryRow } from "../../work/projects/tables.ts";
import { addNotice } from "../../work/threads/entries.ts";
import { refuseTaken } from "./branch-users.ts";
import { branchAsked, type Continued, type ContinueNeeds, checkContinuable } from "./continuable.ts";
import { pullRequests } from "./tables.ts";

/** As the workflow's `create`, but a task that asks to continue a branch gets that, or is refused. */
export function createContinuing(needs: ContinueNeeds, workflow: Pick<Workflow, "create">): Workflow["create"] {
  const { db, git } = needs;
  const withBranch = createLocks();

  return async (projectId, input, origin) => {
    if (input.continue === undefined) return workflow.create(projectId, input, origin);
    const repositories = await repositoriesOf(db, projectId);
    const [primary] = repositories;
    if (!primary) {
      throw conflict(
        "no_repository",
        `This project has no repository, so it has no branch ${JSON.stringify(input.continue)}.`,
      );
    }
    const asked = await branchAsked(needs, primary, input.continue, input.base?.replace(/^refs\/heads\//, ""));
    const { branch } = asked;
    const { continueBranches: globs } = await findSettings(db, projectId);

    return withBranch(branch, async () => {
      await refuseTaken(needs, repositories, storable(branch), origin?.subject);
      await git.refresh(projectId);
      // This refuses a branch that is missing, and the one that holds the plans.
      await git.findBase(primary, branch);
      if (/^[-+]/.test(branch)) {
        const why = `Git's commands read a leading "${branch[0]}" as an instruction`;
        throw conflict("bad_branch", `${why}, so ${branch} cannot be continued. Rename the branch.`);
      }
      // The task has one name for its branch, so a namesake in another repository would be pushed to as well.
      const found: Continued[] = [];
      for (const repository of repositories) {
        const base = repository === primary ? asked.base : undefined;
        const continued = await checkContinuable(needs, repository, { branch, base, globs });
        if (continued) found.push(continued);
        else if (repository === primary)
          throw conflict("branch_not_found", `${primary.name} has no branch ${branch} upstream.`);
      }

      async function prepare(task: StagedTask): Promise<void> {
        await refuseChanged(task, repositories);
        for (const continued of found) await takeOver(task, branch, continued);
        await origin?.prepare?.(task);
      }
      return workflow.create(projectId, { ...input, base: found[0]?.baseBranch }, { ...origin, branch, prepare });
    });
  };
}

async function refuseChanged(task: StagedTask, checked: RepositoryRow[]): Promise<void> {
  const { branch } = await task.read();
  const now = await repositoriesOf(task.tx, task.projectId);
  if (now.every(({ id, baseBranch }) => baseBranch !== branch && checked.some((each) => each.id === id))) return;
  throw conflict("project_changed", "The project's repositories have just changed. Add the task again.");
}

async function takeOver(task: StagedTask, branch: string, { repository, baseBranch, head, fork, pull }: Continued) {
  const { id, name } = repository;
  await pinContinued(task, { id, baseBranch, continuedFrom: head });
  const along = pull ? ` Its pull request is ${name}#${pull.number}: ${pull.url}` : "";
  await addNotice(task, "info", `This task continues ${branch} of ${name}, and pushes to it.${along}`);
  if (!pull) return;
  const { title } = await task.read();
  const { number, url, base } = pull;
  const adopted = { state: "open", title, description: "", number, url, base, head, fork, lookAt: new Date() } as const;
  await task.tx.insert(pullRequests).values({ taskId: task.id, repositoryId: id, ...adopted });
}

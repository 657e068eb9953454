import type { CheckRequest } from "@deskhand/protocol/link";
import { servedRef } from "../../services/git/context/git.ts";
import { findSettings } from "../../work/projects/queries.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { repositoriesOfTask, type TaskRepository } from "../../work/tasks/repositories.ts";
import { forkPointOf } from "../changes/fork-point.ts";
import type { StartupScripts } from "../startup/startup.ts";
import type { ObserveNeeds } from "./observe.ts";
import type { Subject } from "./sandbox.ts";
import type { Commits } from "./tables.ts";

export interface SubjectNeeds extends ObserveNeeds {
  scripts: Record<"setup" | "startup", Pick<StartupScripts, "read">>;
}

/**
 * The task's work, and the same where it left its base branches, which a first commit has not. A repository that it
 * has not changed is at the head of its base branch in both.
 */
export async function subjectsOf(
  needs: SubjectNeeds,
  taskId: string,
  heads: Commits,
): Promise<{ work: Subject; base: Subject | null }> {
  const { db, git } = needs;
  const task = await findTask(db, taskId);
  const [settings, repositories] = await Promise.all([findSettings(db, task.projectId), repositoriesOfTask(db, task)]);
  const [commits, forks]: [Commits, Commits] = [{}, {}];
  for (const repository of repositories) {
    const { name, baseBranch } = repository;
    const head = Object.hasOwn(heads, name) ? heads[name] : undefined;
    const fork = head
      ? await forkPointOf(needs, taskId, repository, head)
      : await git.resolve(repository, servedRef(baseBranch));
    const commit = head ?? fork;
    if (commit) commits[name] = commit;
    if (fork) forks[name] = fork;
  }
  const work = {
    task,
    settings,
    repositories,
    commits,
    preparation: await preparationOf(needs, task.projectId, repositories[0]),
  };
  return { work, base: Object.keys(heads).every((name) => forks[name]) ? { ...work, commits: forks } : null };
}

async function preparationOf(
  { scripts }: SubjectNeeds,
  projectId: string,
  primary?: TaskRepository,
): Promise<CheckRequest | null> {
  for (const kind of ["setup", "startup"] as const) {
    const { script } = await scripts[kind].read(projectId, primary);
    if (script.trim()) return { kind, script };
  }
  return null;
}

import { someOf } from "@deskhand/protocol";
import { and, eq, inArray, isNotNull, ne, notInArray } from "drizzle-orm";
import type { Db } from "../../../base/db/db.ts";
import { conflict } from "../../../base/errors.ts";
import type { Git } from "../../../services/git/context/git.ts";
import { taskRepositories, tasks } from "../../../work/tasks/tables.ts";
import { type Draft, type DraftRepository, primaryOf } from "./draft.ts";

const NAMED_TASKS = 3;

export function detachedBy(before: Draft | undefined, after: Draft): DraftRepository[] {
  return before?.repositories.filter(({ id }) => !after.repositories.some((each) => each.id === id)) ?? [];
}

/** A started task has a checkout of every repository that it pinned, and its plan is in the primary one. */
export async function refuseStrandedTasks(db: Db, before: Draft | undefined, after: Draft): Promise<void> {
  const [detached] = detachedBy(before, after);
  const primary = primaryOf(before);
  const demoted = primary?.id === primaryOf(after)?.id ? undefined : primary;
  const needed = detached ?? demoted;
  if (!needed) return;
  const started = notInArray(tasks.stage, ["backlog", "done", "cancelled"]);
  const users = db
    .select({ id: taskRepositories.taskId })
    .from(taskRepositories)
    .where(eq(taskRepositories.repositoryId, needed.id));
  const unfinished = await db
    .select({ title: tasks.title })
    .from(tasks)
    .where(and(eq(tasks.projectId, after.id), started, inArray(tasks.id, users)))
    .orderBy(tasks.serial);
  if (unfinished.length === 0) return;
  const what = detached
    ? `${detached.name} cannot be removed while unfinished tasks work in it`
    : `${demoted?.name} must stay the primary repository while unfinished tasks work in it and keep their plans there`;
  throw conflict("repository_in_use", `${what}: ${named(unfinished)}. Merge or cancel them first.`);
}

/** A task would go on pushing, unreviewed, to what had become a base branch. */
export async function refuseContinuedBase(
  db: Db,
  { id, name, baseBranch }: DraftRepository & { baseBranch: string },
): Promise<void> {
  const pushing = await db
    .select({ title: tasks.title })
    .from(tasks)
    .innerJoin(taskRepositories, eq(taskRepositories.taskId, tasks.id))
    .where(
      and(
        eq(tasks.branch, baseBranch),
        ne(tasks.stage, "done"),
        eq(taskRepositories.repositoryId, id),
        isNotNull(taskRepositories.continuedFrom),
      ),
    );
  if (pushing.length === 0) return;
  throw conflict(
    "branch_in_use",
    `${baseBranch} cannot be the base branch of ${name} while ${named(pushing)} continues it. Merge or delete that task first.`,
  );
}

/** The mirror holds the only copy of commits that upstream has not taken, even a cancelled task's. */
export async function refuseStrandedPushes(db: Db, git: Git, before: Draft | undefined, after: Draft): Promise<void> {
  const detached = detachedBy(before, after);
  if (detached.length === 0) return;
  const all = await db.select({ id: tasks.id, title: tasks.title }).from(tasks).where(eq(tasks.projectId, after.id));
  const pushes = await git.pushesOf(all.map(({ id }) => id));
  for (const { id, name } of detached) {
    const owners = all.filter((task) => pushes.get(task.id)?.some(({ repositoryId }) => repositoryId === id));
    if (owners.length === 0) continue;
    throw conflict(
      "repository_in_use",
      `${name} cannot be removed while it holds commits that are not upstream yet, from ${named(owners)}. Push them, or delete those tasks.`,
    );
  }
}

function named(found: { title: string }[]): string {
  const titles = found.map(({ title }) => JSON.stringify(title));
  return someOf(titles, NAMED_TASKS);
}

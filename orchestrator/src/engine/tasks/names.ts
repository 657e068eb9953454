import { and, inArray, ne } from "drizzle-orm";
import pTimeout from "p-timeout";
import type { Db } from "../../base/db/db.ts";
import { type Git, parseRepositoryUrl } from "../../services/git/context/git.ts";
import { repositories } from "../../work/projects/tables.ts";
import { markOf, type Naming } from "../../work/tasks/naming.ts";
import { tasks } from "../../work/tasks/tables.ts";

/** Enough to read a claim that the mirror has, however long the fetch took. */
const LEAST_WAIT_MS = 2000;

export interface NamingNeeds {
  db: Db;
  git: Pick<Git, "highestTaskNumber" | "branchesOf" | "claimNames">;
}

/** What a new task's names must keep clear of. Upstream has until `deadline` to grant the plain ones. */
export async function surveyNames(
  { db, git }: NamingNeeds,
  { projectId, pattern, deadline }: { projectId: string; pattern: string; deadline: number },
): Promise<Naming & { highest: number }> {
  const milliseconds = Math.max(deadline - Date.now(), LEAST_WAIT_MS);
  const [plain, highest, upstream, unfinished] = await Promise.all([
    pTimeout(git.claimNames(projectId), { milliseconds, fallback: () => false }),
    git.highestTaskNumber(projectId),
    git.branchesOf(projectId),
    unfinishedBeside(db, projectId),
  ]);
  const mark = plain ? null : markOf(projectId);
  // Another project's task can have plain names from before the claim, and may not have pushed yet.
  const rivals = unfinished.filter((task) => plain && !isMarked(task));
  return {
    pattern,
    mark,
    highest: rivals.reduce((most, { number }) => Math.max(most, number), highest),
    branches: [...upstream, ...unfinished.flatMap(({ branch }) => branch ?? [])],
  };
}

const isMarked = ({ projectId, planFolder }: { projectId: string; planFolder: string | null }) =>
  planFolder === null || planFolder.endsWith(`-${markOf(projectId)}`);

/** The unfinished tasks of every other project here that has one of this project's repositories. */
async function unfinishedBeside(db: Db, projectId: string) {
  const rows = await db.select({ projectId: repositories.projectId, url: repositories.url }).from(repositories);
  const all = rows.map((row) => ({ ...row, identity: parseRepositoryUrl(row.url).identity }));
  const ours = new Set(all.filter((row) => row.projectId === projectId).map(({ identity }) => identity));
  const sharing = all.filter(({ identity }) => ours.has(identity)).map((row) => row.projectId);
  return db
    .select({ projectId: tasks.projectId, number: tasks.number, branch: tasks.branch, planFolder: tasks.planFolder })
    .from(tasks)
    .where(and(inArray(tasks.projectId, sharing), ne(tasks.projectId, projectId), ne(tasks.stage, "done")));
}

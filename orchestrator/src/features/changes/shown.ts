import { describeStack, listOf, type Task } from "@deskhand/protocol";
import { and, eq, isNotNull } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { conflict } from "../../base/errors.ts";
import type { Git } from "../../services/git/context/git.ts";
import { isRestack } from "../../work/tasks/stack.ts";
import { restacks, type TaskRow } from "../../work/tasks/tables.ts";
import type { Sides } from "./sides.ts";
import { shownHeads } from "./tables.ts";

// A merge that names no commits is held to the last diff that was read, wherever someone else has pushed.

interface Needs {
  db: Db;
  git: Pick<Git, "headsOf">;
}

const headsOf = ({ git }: Needs, task: TaskRow, { repository }: Sides) =>
  git.headsOf({ taskId: task.id, repositoryId: repository.id, name: task.branch ?? "" });

export async function recordShown(needs: Needs, task: TaskRow, all: Sides[]): Promise<void> {
  for (const sides of all) {
    const { repository, objects, head } = sides;
    const { theirs } = await headsOf(needs, task, sides);
    const included = head !== null && theirs !== null && (await objects.contains(head, theirs));
    const shown = { head, theirs: included ? theirs : null };
    await needs.db
      .insert(shownHeads)
      .values({ taskId: task.id, repositoryId: repository.id, ...shown })
      .onConflictDoUpdate({ target: [shownHeads.taskId, shownHeads.repositoryId], set: shown });
    await needs.db
      .update(restacks)
      .set({ staleHead: null })
      .where(isRestack({ taskId: task.id, repositoryId: repository.id }));
  }
}

/** Refuses a merge of other commits than were reviewed, or into another branch. `work` is what it would take. */
export async function assertAsReviewed(
  needs: Needs,
  task: TaskRow,
  all: Sides[],
  work: Pick<Sides, "repository" | "head">[],
  reviewed: Reviewed,
): Promise<void> {
  const { heads, bases } = reviewed;
  for (const { name, baseBranch } of work.map(({ repository }) => repository)) {
    if (!bases || bases[name] === baseBranch || !Object.hasOwn(bases, name)) continue;
    throw conflict("base_changed", `This task now merges into ${baseBranch} of ${name}. Review it again, then merge.`);
  }
  await assertReviewedAgain(needs.db, task.id, work, reviewed);
  if (!heads) return assertShown(needs, task, all);
  const moved = work.filter(({ repository, head }) => heads[repository.name] !== head);
  if (moved.length === 0) return;
  const names = listOf(moved.map(({ repository }) => repository.name));
  throw conflict(
    "head_moved",
    `The branch of ${names} has changed since you reviewed it. Review it again, then merge.`,
  );
}

export function assertNotStacked(task: Task): void {
  const why = describeStack(task);
  if (why) throw conflict("stacked", why);
}

interface Reviewed {
  heads?: Record<string, string> | undefined;
  bases?: Record<string, string> | undefined;
}

/** After its base has changed, a merge must show that it comes from a later review: by a new head, or the new base. */
async function assertReviewedAgain(
  db: Db,
  taskId: string,
  all: Pick<Sides, "repository">[],
  { heads, bases }: Reviewed,
): Promise<void> {
  const rows = await db
    .select()
    .from(restacks)
    .where(and(eq(restacks.taskId, taskId), isNotNull(restacks.staleHead)));
  for (const { repository } of all) {
    const { id, name, baseBranch } = repository;
    const staleHead = rows.find(({ repositoryId }) => repositoryId === id)?.staleHead;
    if (!staleHead || bases?.[name] === baseBranch || (heads?.[name] ?? staleHead) !== staleHead) continue;
    throw conflict(
      "review_again",
      `The task below this one has changed or ended, and this one now stands on ${baseBranch} of ${name}. Run "deskhand task diff ${taskId}" again, then merge.`,
    );
  }
}

/** The task's own later commits pass: a person asked for them, as when a merge hands a conflict back. */
async function assertShown(needs: Needs, task: TaskRow, all: Sides[]): Promise<void> {
  const rows = await needs.db.select().from(shownHeads).where(eq(shownHeads.taskId, task.id));
  const moved: string[] = [];
  for (const sides of all) {
    const shown = rows.find(({ repositoryId }) => repositoryId === sides.repository.id);
    if (!shown || shown.head === sides.head) continue;
    const { own, theirs } = await headsOf(needs, task, sides);
    if (sides.head !== own || theirs !== shown.theirs) moved.push(sides.repository.name);
  }
  if (moved.length === 0) return;
  throw conflict(
    "head_moved",
    `Someone else has pushed to ${task.branch} of ${listOf(moved)} since its diff was last read. Run "deskhand task diff ${task.id}" again, then merge.`,
  );
}

import { eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { conflict } from "../../base/errors.ts";
import type { Git } from "../../services/git/context/git.ts";
import type { TaskRow } from "../../work/tasks/tables.ts";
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
  }
}

/** The task's own later commits pass: a person asked for them, as when a merge hands a conflict back. */
export async function assertShown(needs: Needs, task: TaskRow, all: Sides[]): Promise<void> {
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
    `Someone else has pushed to ${task.branch} of ${moved.join(" and ")} since its diff was last read. Run "deskhand task diff ${task.id}" again, then merge.`,
  );
}

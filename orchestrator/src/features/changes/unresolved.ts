import type { Need, Task } from "@deskhand/protocol";
import type { SavedRepository } from "@deskhand/protocol/link";
import { type Column, eq, type SQL, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { storable } from "../../base/db/text.ts";
import type { Transact } from "../../base/events/transact.ts";
import { withTask } from "../../work/aggregate/lock.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { addNotice } from "../../work/threads/entries.ts";
import { named } from "./hand-back.ts";
import { isIdle } from "./idle.ts";
import { mergeOnto } from "./landing.ts";
import { markedFiles } from "./markers.ts";
import { fromSavedName } from "./saved-names.ts";
import type { SideFinder, Sides } from "./sides.ts";
import { unresolved } from "./tables.ts";

/** Keeps a task from being called ready for review while its work still conflicts. */
export interface ConflictWatch {
  inspect(taskId: string): Promise<void>;
  /** For a change between turns: a person may have mended it by hand. */
  inspectAgain(taskId: string): Promise<void>;
}

const MIDWAY = /^(MERGE_HEAD$|CHERRY_PICK_HEAD$|REVERT_HEAD$|rebase-(merge|apply)\/)/;

export function createConflictWatch(
  { db, transact }: { db: Db; transact: Transact },
  { sidesOf }: SideFinder,
): ConflictWatch {
  const rowOf = async (from: Db, taskId: string) =>
    (await from.select().from(unresolved).where(eq(unresolved.taskId, taskId)))[0];

  async function inspect(taskId: string): Promise<void> {
    const before = await rowOf(db, taskId);
    const all = await sidesOf(await findTask(db, taskId), "base");
    const found: string[] = [];
    for (const sides of all) {
      const trouble = await troubleIn(sides, before?.handedBack ?? false);
      if (trouble) found.push(all.length > 1 ? `in ${sides.repository.name}, ${trouble}` : trouble);
    }
    const text = found.length === 0 ? null : `The work still conflicts: ${found.join("; ")}.`;
    if (text === null ? !before : text === before?.text) return;
    await withTask(transact, taskId, async (task) => {
      task.changed();
      if (text === null) return void (await task.tx.delete(unresolved).where(eq(unresolved.taskId, taskId)));
      await task.tx
        .insert(unresolved)
        .values({ taskId, text: storable(text) })
        .onConflictDoUpdate({ target: unresolved.taskId, set: { text: storable(text) } });
      await addNotice(task, "warning", text);
    });
  }

  return {
    inspect,
    async inspectAgain(taskId) {
      if ((await rowOf(db, taskId))?.text && (await isIdle(db, taskId))) await inspect(taskId);
    },
  };
}

async function troubleIn(sides: Sides, handedBack: boolean): Promise<string | null> {
  const { objects, repository, saved, head, fork, base } = sides;
  const unmerged = unmergedIn(saved);
  if (unmerged.length > 0) return `a conflict is unresolved in ${named(unmerged)}`;
  if (saved?.gitFiles.some(({ path }) => MIDWAY.test(path))) return "a merge or a rebase is unfinished";
  // What is committed counts even if the files on disk are mended, since it is what would merge.
  const ends = [...new Set([sides.committed, sides.to])];
  const marked = new Set((await Promise.all(ends.map((to) => markedFiles(objects, { from: sides.from, to })))).flat());
  if (marked.size > 0) return `conflict markers are left in ${named([...marked])}`;
  if (!handedBack || head === null || base === null) return null;
  const { conflicts } = await mergeOnto(objects, { head, fork, base });
  return conflicts && `${repository.baseBranch} has other changes to ${named(conflicts)}`;
}

function unmergedIn(saved: SavedRepository | undefined): string[] {
  const paths = (saved?.staged ?? []).filter(({ stage }) => stage > 0).map(({ path }) => fromSavedName(path));
  return [...new Set(paths)];
}

/** What still conflicts in the task in this column. */
export const conflictOf = (taskId: Column): SQL<Task["conflict"]> =>
  sql`(select u.text from unresolved u join tasks t on t.id = u.task_id where u.task_id = ${taskId} and t.stage <> 'done')`;

export const conflictNeedOf = ({ conflict }: Pick<Task, "conflict">): Need | undefined =>
  conflict ? { kind: "conflict", text: conflict } : undefined;

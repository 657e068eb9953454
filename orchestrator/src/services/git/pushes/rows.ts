import type { Push } from "@deskhand/protocol";
import { and, eq, inArray, isNotNull, type SQL } from "drizzle-orm";
import type { Db } from "../../../base/db/db.ts";
import { repositories } from "../../../work/projects/tables.ts";
import { type BranchRow, branches } from "../core/tables.ts";

export type BranchKey = Pick<BranchRow, "taskId" | "repositoryId" | "name">;

export const branchKey = [branches.taskId, branches.repositoryId, branches.name];

export const PENDING = { state: "pending", reason: null, unreachable: false, tries: 0, retryAt: null } as const;

export function isBranch({ taskId, repositoryId, name }: BranchKey): SQL | undefined {
  return and(eq(branches.taskId, taskId), eq(branches.repositoryId, repositoryId), eq(branches.name, name));
}

export async function findBranch(db: Db, key: BranchKey): Promise<BranchRow | undefined> {
  const [row] = await db.select().from(branches).where(isBranch(key));
  return row;
}

/** The commit's objects must be durable in the mirror by now. From here on, the push survives a kill. */
export async function recordPush(db: Db, key: BranchKey, commit: string): Promise<void> {
  await db
    .insert(branches)
    .values({ ...key, commit, ...PENDING })
    .onConflictDoUpdate({ target: branchKey, set: { commit, replaced: [], ...PENDING } });
}

/** A commit of Deskhand's own making, in place of a working branch's head. */
export interface Replacement {
  /** The task's last push, as it was when the commit was made. */
  pushed: string | null;
  from: string;
  to: string;
  /** `to` is a commit of the base branch, so the task has nothing of its own there. */
  empty: boolean;
}

const REMEMBERED_REPLACEMENTS = 50;

/** False if the task has pushed meanwhile. The refs follow at the next `publish` or fetch. */
export async function recordReplacement(tx: Db, key: BranchKey, replacement: Replacement): Promise<boolean> {
  const { pushed, from, to, empty } = replacement;
  const [row] = await tx.select().from(branches).where(isBranch(key)).for("update");
  if (!row || row.commit !== pushed) return false;
  const replaced = [...row.replaced, from].slice(-REMEMBERED_REPLACEMENTS);
  const push = pushed !== null || !empty ? { commit: to, ...PENDING } : {};
  await tx
    .update(branches)
    .set({ replaced, ...push, ...(empty && { start: to }) })
    .where(isBranch(key));
  return true;
}

/** Puts a working branch where a rewind wants it. False if it has been pushed to or sent since it was `seen`. */
export async function recordRewind(tx: Db, seen: BranchRow, to: Pick<BranchRow, "commit" | "sent">): Promise<boolean> {
  const [row] = await tx.select().from(branches).where(isBranch(seen)).for("update");
  if (row?.commit !== seen.commit || row.state !== seen.state || row.state === "pending") return false;
  await tx
    .update(branches)
    .set({ ...to, ...PENDING, ...(to.commit === null && { state: null }), replaced: [], told: 0 })
    .where(isBranch(seen));
  return true;
}

export async function pushesOf(db: Db, taskIds: string[]): Promise<Map<string, Push[]>> {
  const pushes = new Map<string, Push[]>();
  if (taskIds.length === 0) return pushes;
  const rows = await db
    .select({
      taskId: branches.taskId,
      repositoryId: branches.repositoryId,
      repository: repositories.name,
      branch: branches.name,
      state: branches.state,
      reason: branches.reason,
    })
    .from(branches)
    .innerJoin(repositories, eq(repositories.id, branches.repositoryId))
    .where(and(inArray(branches.taskId, taskIds), isNotNull(branches.state)))
    .orderBy(repositories.name, branches.name);
  for (const { taskId, state, ...push } of rows) {
    if (state) pushes.set(taskId, [...(pushes.get(taskId) ?? []), { ...push, state }]);
  }
  return pushes;
}

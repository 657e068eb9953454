import { and, eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { merges } from "./tables.ts";

type Merge = typeof merges.$inferSelect;

export async function findMerge(db: Db, taskId: string, repositoryId: string): Promise<Merge | undefined> {
  const its = and(eq(merges.taskId, taskId), eq(merges.repositoryId, repositoryId));
  return (await db.select().from(merges).where(its))[0];
}

export async function recordMerge(db: Db, merge: Merge): Promise<void> {
  const target = [merges.taskId, merges.repositoryId];
  await db.insert(merges).values(merge).onConflictDoUpdate({ target, set: merge });
}

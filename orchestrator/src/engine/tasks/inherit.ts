import type { Task } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { newId } from "../../base/ids.ts";
import type { Checkpoints } from "../../services/checkpoints/checkpoints.ts";
import { tasks } from "../../work/tasks/tables.ts";

export interface InheritNeeds {
  db: Db;
  checkpoints: Pick<Checkpoints, "copy" | "rewrite" | "remove">;
}

/**
 * `create` makes the task with this id. Its checkpoint is there before it is, so no sandbox can start without it.
 * That is the source's newest, unless a `kept` one is named.
 */
export async function createFromCheckpoint(
  { db, checkpoints }: InheritNeeds,
  sourceId: string,
  create: (id: string) => Promise<Task>,
  kept?: string,
): Promise<Task> {
  const id = newId();
  try {
    await checkpoints.copy(sourceId, id, kept);
    return await create(id);
  } catch (error) {
    if ((await db.$count(tasks, eq(tasks.id, id))) === 0) await checkpoints.remove(id);
    throw error;
  }
}

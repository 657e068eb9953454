import { and, eq, inArray, isNotNull, notExists } from "drizzle-orm";
import type { Db } from "../../../base/db/db.ts";
import type { Git } from "../../../services/git/context/git.ts";
import { repositories } from "../../../work/projects/tables.ts";
import { taskRepositories } from "../../../work/tasks/tables.ts";

/** Takes repositories out of their project, and forgets their credentials. Their mirrors stay for `dropUnused`. */
export async function markRemoved(tx: Db, ids: string[]): Promise<void> {
  await tx
    .update(repositories)
    .set({ removedAt: new Date(), primary: false, credential: null, credentialKind: "none", problem: null })
    .where(inArray(repositories.id, ids));
}

/** Deletes the removed repositories that hold no task's plan or diff. No task can come to pin one. */
export async function dropUnused(db: Db, git: Pick<Git, "detach">): Promise<void> {
  const pins = db.select().from(taskRepositories).where(eq(taskRepositories.repositoryId, repositories.id));
  const unused = await db
    .delete(repositories)
    .where(and(isNotNull(repositories.removedAt), notExists(pins)))
    .returning({ id: repositories.id });
  for (const { id } of unused) await git.detach(id);
}

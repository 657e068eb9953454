import { inArray } from "drizzle-orm";
import { LRUCache } from "lru-cache";
import type { Db } from "../../base/db/db.ts";
import { storable } from "../../base/db/text.ts";
import { tasks } from "./tables.ts";

/** Gives the project of each of these tasks that exists. */
export type Placer = (taskIds: string[]) => Promise<Map<string, string>>;

/** A task never changes its project, so few need a query. */
export function createPlacer(db: Db): Placer {
  const known = new LRUCache<string, string>({ max: 10_000 });
  return async (taskIds) => {
    const unknown = taskIds.filter((id) => !known.has(id)).map(storable);
    if (unknown.length > 0) {
      const { id, projectId } = tasks;
      const rows = await db.select({ id, projectId }).from(tasks).where(inArray(id, unknown));
      for (const row of rows) known.set(row.id, row.projectId);
    }
    return new Map(
      taskIds.flatMap((id) => {
        const projectId = known.get(id);
        return projectId === undefined ? [] : [[id, projectId]];
      }),
    );
  };
}

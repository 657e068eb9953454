import { meantBy } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import { LRUCache } from "lru-cache";
import type { Db } from "../../base/db/db.ts";
import { notFound, orMissing } from "../../base/errors.ts";
import type { Locator } from "../../base/routes/handler.ts";
import { findProject } from "../../work/projects/queries.ts";
import { tasks } from "../../work/tasks/tables.ts";
import { shares } from "./tables.ts";

export function ownLocators(db: Db): Record<string, Locator> {
  // A task never changes its project.
  const projectIds = new LRUCache<string, string>({ max: 10_000 });

  async function locateTask(taskId: string) {
    let projectId = projectIds.get(taskId);
    if (projectId === undefined) {
      const [row] = await db.select({ projectId: tasks.projectId }).from(tasks).where(eq(tasks.id, taskId));
      if (!row) return undefined;
      projectId = row.projectId;
      projectIds.set(taskId, projectId);
    }
    return { thing: { projectId, taskId } };
  }

  return {
    task: { find: locateTask, missing: (id) => notFound("task", id) },
    project: {
      async find(idOrName, subject) {
        const project = await orMissing(findProject(db, meantBy(subject, idOrName)));
        return project && { thing: { projectId: project.id }, key: project.id };
      },
      missing: (idOrName) => notFound("project", idOrName),
    },
    share: {
      async find(id) {
        const [row] = await db.select({ taskId: shares.taskId }).from(shares).where(eq(shares.id, id));
        return row && locateTask(row.taskId);
      },
      missing: (id) => notFound("link", id),
    },
  };
}

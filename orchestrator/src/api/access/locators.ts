import { meantBy } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { notFound, orMissing } from "../../base/errors.ts";
import type { Locator } from "../../base/routes/handler.ts";
import { findProject } from "../../work/projects/queries.ts";
import type { Placer } from "../../work/tasks/placer.ts";
import { shares } from "./tables.ts";

export function ownLocators(db: Db, projectsOfTasks: Placer): Record<string, Locator> {
  async function locateTask(taskId: string) {
    const projectId = (await projectsOfTasks([taskId])).get(taskId);
    return projectId === undefined ? undefined : { thing: { projectId, taskId } };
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

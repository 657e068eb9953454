import { quickTasksOf } from "@deskhand/protocol";
import { and, eq, inArray } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import type { Job } from "../../base/jobs/jobs.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import { removedPeople } from "../../work/people/queries.ts";
import { sandboxes } from "../../work/sandboxes/tables.ts";
import { tasks } from "../../work/tasks/tables.ts";

/** Stops the Quick tasks of people who have been removed, since nobody else can see them. Their work is kept. */
export function stopAbandoned({ db, workflow }: { db: Db; workflow: Pick<Workflow, "stop"> }): Job {
  return {
    name: "abandoned-tasks",
    everyMs: 10 * 60_000,
    atStart: true,
    wakesOn: (change) => change.type === "person.changed" && change.removed,
    async run() {
      const removed = await removedPeople(db);
      const theirs = removed.map(({ id }) => quickTasksOf(id));
      const awake = await db
        .select({ id: tasks.id })
        .from(tasks)
        .innerJoin(sandboxes, eq(sandboxes.taskId, tasks.id))
        .where(and(inArray(tasks.projectId, theirs), eq(sandboxes.wanted, "running")));
      for (const { id } of awake) await workflow.stop(id);
    },
  };
}

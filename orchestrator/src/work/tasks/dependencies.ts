import { and, eq, inArray } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { conflict, UserError } from "../../base/errors.ts";
import { dependencies, tasks } from "./tables.ts";

/** Replaces the tasks that one waits for. Expects the project's lock, so that two requests cannot close a cycle. */
export async function setDependencies(tx: Db, projectId: string, taskId: string, given: string[]): Promise<void> {
  const wanted = [...new Set(given)];
  await tx.delete(dependencies).where(eq(dependencies.taskId, taskId));
  if (wanted.length === 0) return;

  const found = await tx
    .select({ id: tasks.id })
    .from(tasks)
    .where(and(eq(tasks.projectId, projectId), eq(tasks.trial, false), inArray(tasks.id, wanted)));
  const missing = wanted.find((id) => !found.some((task) => task.id === id));
  if (missing !== undefined) {
    throw new UserError("unknown_dependency", `This project has no task ${JSON.stringify(missing)} to wait for.`);
  }

  const reached = new Set(wanted);
  for (let edge = wanted; edge.length > 0; ) {
    if (reached.has(taskId))
      throw conflict("dependency_cycle", "That would make a cycle: the task would wait for itself.");
    const next = await tx.select().from(dependencies).where(inArray(dependencies.taskId, edge));
    edge = next.map(({ waitsFor }) => waitsFor).filter((id) => !reached.has(id));
    for (const id of edge) reached.add(id);
  }
  await tx.insert(dependencies).values(wanted.map((waitsFor) => ({ taskId, waitsFor })));
}

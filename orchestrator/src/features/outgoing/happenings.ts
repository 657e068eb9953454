import type { Person } from "@deskhand/protocol";
import { and, eq, inArray, isNull, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import type { Fact } from "../../base/events/facts.ts";
import { events } from "../../base/events/tables.ts";
import { projects } from "../../work/projects/tables.ts";
import { tasks } from "../../work/tasks/tables.ts";

/** A fact from the outbox, with the names of what it is about. */
export interface Happening {
  fact: Fact;
  at: Date;
  by: Person | null;
  project: { id: string; name: string | null };
  /** Null for a fact that is about no task. */
  task: { id: string; number: number; title: string } | null;
}

type Named = { number: number; title: string; trial: boolean };

/** A task that is gone has left its name in the fact of its deletion. */
async function nameOfDeleted(tx: Db, taskId: string): Promise<Named | undefined> {
  const [row] = await tx
    .select({ data: events.data })
    .from(events)
    .where(and(eq(events.taskId, taskId), eq(events.action, "task.deleted"), isNull(events.text)));
  return row?.data as Named | undefined;
}

/**
 * Takes the oldest facts that wait, leaving out those of hidden tasks. Each row has its own flag, because ids do not
 * commit in order, and a cursor would pass over a slow transaction's.
 */
export async function takeHappenings(tx: Db, most: number): Promise<{ happenings: Happening[]; more: boolean }> {
  const rows = await tx
    .select({
      event: events,
      name: projects.name,
      task: { number: tasks.number, title: tasks.title, trial: tasks.trial },
    })
    .from(events)
    .leftJoin(tasks, eq(tasks.id, events.taskId))
    .leftJoin(projects, eq(projects.id, events.projectId))
    .where(sql`${events.unsent}`)
    .orderBy(events.id)
    .limit(most);
  const happenings: Happening[] = [];
  for (const { event, name, task } of rows) {
    const { action: type, data, taskId, projectId, createdAt: at, actor } = event;
    const named = taskId === null ? undefined : (task ?? (await nameOfDeleted(tx, taskId)));
    if (projectId === null || (taskId !== null && named?.trial !== false)) continue;
    happenings.push({
      fact: { ...(data as object), type, taskId, projectId } as Fact,
      ...{ at, by: actor.person ?? null, project: { id: projectId, name } },
      task: taskId && named ? { id: taskId, number: named.number, title: named.title } : null,
    });
  }
  const ids = rows.map(({ event }) => event.id);
  await tx.update(events).set({ unsent: false }).where(inArray(events.id, ids));
  return { happenings, more: rows.length === most };
}

export async function dropHappenings(db: Db): Promise<void> {
  await db.update(events).set({ unsent: false }).where(sql`${events.unsent}`);
}

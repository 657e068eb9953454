import { eq, type SQL, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import type { Action } from "../../base/events/facts.ts";
import type { Unit } from "../../base/events/transact.ts";
import { steerers, tasks } from "./tables.ts";

// Who has had a hand in a task's work, and so cannot be the second person who approves it.

/** The deeds that steer a task. What is not in the audit log, such as a message, calls `noteSteering` itself. */
export const STEERING: readonly Action[] = ["task.rewind", "permission.decide", "control.take", "terminal.exec"];

/** Notes the transaction's person, if it has one. */
export async function noteSteering({ tx, by, publish }: Unit, taskId: string): Promise<void> {
  if (!by.person) return;
  const { rowCount } = await tx.execute(sql`insert into steerers (task_id, person_id)
    select id, ${by.person.id} from tasks where id = ${taskId} and created_by is distinct from ${by.person.id}
    on conflict do nothing`);
  if (rowCount) publish({ type: "changed", topic: "changes", id: taskId });
}

/** The ids of those who made or steered the tasks that meet a condition. */
const handsIn = (which: SQL) => sql`select created_by as id from tasks where ${which} and created_by is not null
  union select person_id from ${steerers} join tasks on tasks.id = task_id where ${which}`;

/** For a task that takes over the work of the `sources`. */
export async function inheritSteering(tx: Db, taskId: string, sources: SQL): Promise<void> {
  await tx.execute(sql`insert into steerers (task_id, person_id)
    select ${taskId}, id from (${handsIn(sources)}) as hands on conflict do nothing`);
}

/** The ids of the people who made or steered a task. */
export async function steeredBy(db: Db, taskId: string): Promise<string[]> {
  return (await db.execute<{ id: string }>(handsIn(eq(tasks.id, taskId)))).rows.map(({ id }) => id);
}

import { BUILT_IN_PROJECT } from "@deskhand/protocol";
import { and, eq, inArray, lte, ne, notLike, or, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { UserError } from "../../base/errors.ts";
import type { Transact } from "../../base/events/transact.ts";
import type { Log } from "../../base/log.ts";
import type { Runtime } from "../../host/runtime/runtime.ts";
import { withBoard } from "../../work/board/board.ts";
import { projects } from "../../work/projects/tables.ts";
import { RESTLESS, sandboxes } from "../../work/sandboxes/tables.ts";
import { turns } from "../../work/turns/tables.ts";

interface Dependencies {
  db: Db;
  transact: Transact;
  log: Log;
}

/** The tasks that something may have to be done for. */
export async function restlessTasks(db: Db): Promise<string[]> {
  const rows = [
    ...(await db.select({ taskId: sandboxes.taskId }).from(sandboxes).where(RESTLESS)),
    ...(await db
      .select({ taskId: turns.taskId })
      .from(turns)
      .where(and(ne(turns.state, "concluded"), eq(turns.state, "ended")))),
    ...(await db
      .select({ taskId: turns.taskId })
      .from(turns)
      .where(and(lte(turns.retryAt, new Date()), eq(turns.state, "concluded")))),
  ];
  return rows.map(({ taskId }) => taskId);
}

/** A project's limits or its automatic start may have changed. */
export async function advanceProject({ transact, log }: Dependencies, projectId: string): Promise<void> {
  await withBoard(transact, projectId, async () => {}).catch(
    (err) => err instanceof UserError || log.warn({ projectId, err }, "A board could not be advanced"),
  );
}

/** There is a Quick tasks for every person, and with no repository it has nothing to do unless a task waits to move. */
const mayAdvance = or(
  notLike(projects.id, `${BUILT_IN_PROJECT.id}%`),
  sql`exists (select 1 from tasks t where t.project_id = projects.id and (t.stage = 'backlog' or t.next_stage is not null))`,
);

/** The part of a sweep that needs no runtime. Returns the tasks that it woke. */
export async function sweepTasks(dependencies: Dependencies, wake: (taskId: string) => void): Promise<Set<string>> {
  const { db } = dependencies;
  const woken = new Set(await restlessTasks(db));
  for (const taskId of woken) wake(taskId);
  const boards = await db.select({ id: projects.id }).from(projects).where(mayAdvance);
  for (const { id } of boards) await advanceProject(dependencies, id);
  return woken;
}

export interface SweepWorld {
  list: Runtime["list"];
  /** Which of these sandboxes belong to a task, and to which. */
  owners(ids: string[]): Promise<Map<string, string>>;
  remove: Runtime["remove"];
  wake(taskId: string): void;
}

/**
 * Removes the sandboxes that belong to no task. A sandbox's id is recorded before anything is made for it, and the
 * runtime is asked before the database, so one that is being made is never taken for a stray.
 */
export async function sweepSandboxes({ list, owners, remove, wake }: SweepWorld): Promise<void> {
  const found = await list();
  const owned = await owners(found.map(({ id }) => id));
  const failures: unknown[] = [];
  for (const { id, running } of found) {
    const taskId = owned.get(id);
    // One that cannot be removed, as when someone has mounted its volume, must not shield the rest.
    if (taskId === undefined) await remove(id).catch((error) => failures.push(error));
    else if (running) wake(taskId);
  }
  if (failures.length > 0) throw failures[0];
}

export async function ownersOf(db: Db, ids: string[]): Promise<Map<string, string>> {
  const rows = await db
    .select({ id: sandboxes.id, taskId: sandboxes.taskId })
    .from(sandboxes)
    .where(inArray(sandboxes.id, ids));
  return new Map(rows.map(({ id, taskId }) => [id ?? "", taskId]));
}

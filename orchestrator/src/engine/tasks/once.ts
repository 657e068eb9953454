import type { Task } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { createLocks } from "../../base/locks.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import { tasks } from "../../work/tasks/tables.ts";

/** Makes the task, and gives `creationKey` to the workflow in its origin. */
type Make<Made> = (creationKey: string | undefined) => Promise<Made>;

/**
 * A request that repeats a key is answered with what the first one made, for as long as any of that exists.
 * `scope` says what is made and where, so that a key means nothing to another route or project.
 */
export interface Once {
  task(scope: string, key: string | undefined, make: Make<Task>): Promise<Task>;
  tasks(scope: string, key: string | undefined, make: Make<Task[]>): Promise<Task[]>;
}

export function createOnce(db: Db, { show }: Pick<Workflow, "show">): Once {
  const withLock = createLocks();

  function once<Made>(
    scope: string,
    key: string | undefined,
    make: Make<Made>,
    again: (first: Task, all: Task[]) => Made,
  ) {
    if (key === undefined) return make(undefined);
    const creationKey = `${scope}:${key}`;
    return withLock(creationKey, async () => {
      const made = await db
        .select({ id: tasks.id })
        .from(tasks)
        .where(eq(tasks.creationKey, creationKey))
        .orderBy(tasks.serial);
      const earlier = await Promise.all(made.map(({ id }) => show(id)));
      return earlier[0] ? again(earlier[0], earlier) : make(creationKey);
    });
  }

  return {
    task: (scope, key, make) => once(scope, key, make, (first) => first),
    tasks: (scope, key, make) => once(scope, key, make, (_, all) => all),
  };
}

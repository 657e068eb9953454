import type { Actor, Task } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { createLocks } from "../../base/locks.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import { ownKey } from "../../work/people/keys.ts";
import { tasks } from "../../work/tasks/tables.ts";

/** Makes the task, and gives `creationKey` to the workflow in its origin. */
type Make<Made> = (creationKey: string | undefined) => Promise<Made>;

/**
 * A request that repeats a key is answered with what the first one made, for as long as any of that exists.
 * `scope` says what is made and where, so that a key means nothing to another route, project or person.
 */
export interface Once {
  task(scope: string, by: Actor, key: string | undefined, make: Make<Task>): Promise<Task>;
  tasks(scope: string, by: Actor, key: string | undefined, make: Make<Task[]>): Promise<Task[]>;
}

export function createOnce(db: Db, { show }: Pick<Workflow, "show">): Once {
  const withLock = createLocks();

  function once<Made>(
    scope: string,
    by: Actor,
    key: string | undefined,
    make: Make<Made>,
    again: (first: Task, all: Task[]) => Made,
  ) {
    if (key === undefined) return make(undefined);
    const creationKey = ownKey(by, `${scope}:${key}`);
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
    task: (scope, by, key, make) => once(scope, by, key, make, (first) => first),
    tasks: (scope, by, key, make) => once(scope, by, key, make, (_, all) => all),
  };
}

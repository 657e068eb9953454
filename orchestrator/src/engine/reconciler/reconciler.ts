import type pg from "pg";
import type { Db } from "../../base/db/db.ts";
import type { Transact } from "../../base/db/transact.ts";
import { UserError } from "../../base/errors.ts";
import type { Bus } from "../../base/events/bus.ts";
import type { Log } from "../../base/log.ts";
import type { Runtime } from "../../host/runtime/runtime.ts";
import type { Spares } from "../capacity/spares.ts";
import { reconcileSandbox, type SandboxWorld } from "../sandboxes/reconcile.ts";
import { startJobQueue } from "./queue.ts";
import { advanceProject, ownersOf, restlessTasks, sweepSandboxes, sweepTasks } from "./sweep.ts";

interface Dependencies {
  db: Db;
  database: pg.PoolConfig;
  transact: Transact;
  bus: Bus;
  log: Log;
  runtime: Runtime;
  world: SandboxWorld;
  spares: Spares;
  concludeTurn(taskId: string): Promise<void>;
  retryTurn(taskId: string): Promise<number | undefined>;
  driveTurn(taskId: string): Promise<number | undefined>;
}

/** Keeps every task moving towards what is wanted of it. Returns a function that stops it. */
export async function startReconciler(dependencies: Dependencies): Promise<() => Promise<void>> {
  const { db, database, bus, log, runtime, world, spares, concludeTurn, retryTurn, driveTurn } = dependencies;

  async function reconcile(taskId: string): Promise<number | undefined> {
    try {
      await concludeTurn(taskId);
      const waits = [await retryTurn(taskId), await reconcileSandbox(world, taskId), await driveTurn(taskId)].filter(
        (ms) => ms !== undefined,
      );
      return waits.length > 0 ? Math.min(...waits) : undefined;
    } catch (error) {
      if (error instanceof UserError && error.code === "task_not_found") return undefined;
      throw error;
    }
  }

  async function sweep(): Promise<void> {
    const woken = await sweepTasks(dependencies, queue.wake);
    await sweepSandboxes({
      list: async () => (await runtime.list()).filter(({ id }) => !spares.has(id)),
      owners: (ids) => ownersOf(db, ids),
      remove: (id) => runtime.remove(id),
      wake: (taskId) => woken.has(taskId) || queue.wake(taskId),
    }).finally(spares.tend);
  }

  const queue = await startJobQueue(database, log, { reconcile, sweep });
  const unsubscribe = bus.subscribe((change) => {
    if (change.type === "task" || change.type === "task_deleted") queue.wake(change.taskId);
    if (change.type === "changed" && change.topic === "projects" && change.id)
      void advanceProject(dependencies, change.id);
  });
  const unwatch = runtime.watch((id) => {
    // A hint that cannot be followed is as good as a lost one.
    ownersOf(db, [id]).then(
      (owners) => owners.forEach((taskId) => void queue.wake(taskId)),
      () => {},
    );
  });
  for (const taskId of await restlessTasks(db)) queue.wake(taskId);

  return async () => {
    unsubscribe();
    unwatch();
    await queue.close();
    await spares.close();
  };
}

import type { Db } from "../../base/db/db.ts";
import { UserError } from "../../base/errors.ts";
import type { Transact } from "../../base/events/transact.ts";
import { changedProject, type Job, type Jobs } from "../../base/jobs/jobs.ts";
import type { Log } from "../../base/log.ts";
import type { Runtime } from "../../host/runtime/runtime.ts";
import type { Feature } from "../../work/feature.ts";
import type { Spares } from "../capacity/spares.ts";
import { reconcileSandbox, type SandboxWorld } from "../sandboxes/reconcile.ts";
import { advanceProject, ownersOf, sweepSandboxes, sweepTasks } from "./sweep.ts";

interface Dependencies {
  db: Db;
  transact: Transact;
  jobs: Pick<Jobs, "wake">;
  log: Log;
  runtime: Runtime;
  world: SandboxWorld;
  spares: Spares;
  concludeTurn(taskId: string): Promise<void>;
  retryTurn(taskId: string): Promise<number | undefined>;
  driveTurn(taskId: string): Promise<number | undefined>;
}

const SWEEP_MS = 10_000;

/** Keeps every task moving towards what is wanted of it. */
export function reconciler(dependencies: Dependencies): Feature {
  const { db, jobs, runtime, world, spares, concludeTurn, retryTurn, driveTurn } = dependencies;

  async function reconcile(taskId: string): Promise<number | undefined> {
    try {
      await concludeTurn(taskId);
      const waits = [await retryTurn(taskId), await reconcileSandbox(world, taskId), await driveTurn(taskId)];
      const soonest = Math.min(...waits.filter((ms) => ms !== undefined));
      return soonest <= SWEEP_MS ? soonest : undefined;
    } catch (error) {
      if (error instanceof UserError && error.code === "task_not_found") return undefined;
      throw error;
    }
  }

  const task: Job = {
    name: "task",
    wakesOn: (change) => (change.type === "task" || change.type === "task.deleted") && change.taskId,
    run: reconcile,
  };
  const wake = (taskId: string) => jobs.wake(task, taskId);

  async function sweep(): Promise<void> {
    const woken = await sweepTasks(dependencies, wake);
    await sweepSandboxes({
      list: async () => (await runtime.list()).filter(({ id }) => !spares.has(id)),
      owners: (ids) => ownersOf(db, ids),
      remove: (id) => runtime.remove(id),
      wake: (taskId) => woken.has(taskId) || wake(taskId),
    }).finally(spares.tend);
  }

  const unwatch = runtime.watch((id) => {
    // A hint that cannot be followed is as good as a lost one.
    ownersOf(db, [id]).then(
      (owners) => owners.forEach(wake),
      () => {},
    );
  });

  return {
    jobs: [
      task,
      { name: "sweep", everyMs: SWEEP_MS, atStart: true, run: sweep },
      { name: "board", wakesOn: changedProject, run: (projectId) => advanceProject(dependencies, projectId) },
    ],
    close() {
      unwatch();
      return spares.close();
    },
  };
}

import type { Db } from "../../base/db/db.ts";
import { UserError } from "../../base/errors.ts";
import type { Transact } from "../../base/events/transact.ts";
import { changedProject, type Job, type Jobs } from "../../base/jobs/jobs.ts";
import type { Log } from "../../base/log.ts";
import type { Runtime } from "../../host/runtime/runtime.ts";
import type { Feature } from "../../work/feature.ts";
import type { ProjectSandboxes } from "../project-sandboxes/project-sandboxes.ts";
import { reconcileSandbox, type SandboxWorld } from "../sandboxes/reconcile.ts";
import { sayIfStuck } from "./stuck.ts";
import { advanceProject, ownersOf, sweepSandboxes, sweepTasks } from "./sweep.ts";

interface Dependencies {
  db: Db;
  transact: Transact;
  jobs: Pick<Jobs, "wake">;
  log: Log;
  runtime: Runtime;
  world: SandboxWorld;
  projectSandboxes: Pick<ProjectSandboxes, "has">;
  concludeTurn(taskId: string): Promise<void>;
  retryTurn(taskId: string): Promise<number | undefined>;
  driveTurn(taskId: string): Promise<number | undefined>;
}

const SWEEP_MS = 10_000;

/** Keeps every task moving towards what is wanted of it. */
export function reconciler(dependencies: Dependencies): Feature {
  const { db, jobs, log, runtime, world, projectSandboxes, concludeTurn, retryTurn, driveTurn } = dependencies;

  async function conclude(taskId: string): Promise<void> {
    await concludeTurn(taskId).catch(async (error) => {
      await sayIfStuck(dependencies, taskId, error);
      throw error;
    });
  }
  const steps = [conclude, retryTurn, (taskId: string) => reconcileSandbox(world, taskId), driveTurn];

  /** A step that fails is tried again, and does not hold up the others: the sandbox can still sleep and stop. */
  async function reconcile(taskId: string): Promise<number | undefined> {
    let soonest = Infinity;
    const failures: unknown[] = [];
    for (const step of steps) {
      try {
        const againInMs = await step(taskId);
        if (typeof againInMs === "number") soonest = Math.min(soonest, againInMs);
      } catch (error) {
        if (error instanceof UserError && error.code === "task_not_found") return undefined;
        failures.push(error);
      }
    }
    if (failures.length > 0) throw failures[0];
    return soonest <= SWEEP_MS ? soonest : undefined;
  }

  const task: Job = {
    name: "task",
    wakesOn: (change) => (change.type === "task" || change.type === "task.deleted") && change.taskId,
    run: reconcile,
  };
  const wake = (taskId: string) => jobs.wake(task, taskId);

  let woken = new Set<string>();
  async function sweep(): Promise<void> {
    woken = await sweepTasks(dependencies, wake);
    jobs.wake(strays);
  }

  /** A removal can hang for minutes, so none is waited for. */
  const removing = new Set<string>();
  async function removeStray(id: string): Promise<void> {
    if (removing.has(id)) return;
    removing.add(id);
    runtime
      .remove(id)
      .catch((err) => log.warn({ sandboxId: id, err }, "A stray sandbox could not be removed"))
      .finally(() => removing.delete(id));
  }

  let isClosed = false;
  // A job of its own, so that no task's deadline waits for the engine's listing.
  const strays: Job = {
    name: "strays",
    run: () => sweepStrays().catch((err) => isClosed || log.warn({ err }, "The sandboxes could not be swept")),
  };
  async function sweepStrays(): Promise<void> {
    await sweepSandboxes({
      list: async () => (await runtime.list()).filter(({ id }) => !projectSandboxes.has(id)),
      owners: (ids) => ownersOf(db, ids),
      remove: removeStray,
      wake: (taskId) => woken.has(taskId) || wake(taskId),
    });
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
      strays,
      { name: "sweep", everyMs: SWEEP_MS, atStart: true, run: sweep },
      { name: "board", wakesOn: changedProject, run: (projectId) => advanceProject(dependencies, projectId) },
    ],
    close() {
      isClosed = true;
      return unwatch();
    },
  };
}

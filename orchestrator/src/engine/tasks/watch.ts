import type { Task } from "@deskhand/protocol";
import type { Bus } from "../../base/events/bus.ts";
import type { Workflow } from "../../work/board/workflow.ts";

/** Resolves with the task once `test` holds, or as it is when the signal aborts. */
export type WatchTask = (
  taskId: string,
  test: (task: Task) => boolean | Promise<boolean>,
  signal: AbortSignal,
) => Promise<Task>;

export function createTaskWatch(bus: Bus, views: Pick<Workflow, "show">): WatchTask {
  return async (taskId, test, signal) => {
    let wake = () => {};
    const onAbort = () => wake();
    const unsubscribe = bus.subscribe((change) => {
      if ((change.type === "task" || change.type === "task.deleted") && change.taskId === taskId) wake();
    });
    signal.addEventListener("abort", onAbort);
    try {
      for (;;) {
        // Made before the read, so that a change during the read is not missed.
        const changed = new Promise<void>((resolve) => {
          wake = resolve;
        });
        const task = await views.show(taskId);
        if ((await test(task)) || signal.aborted) return task;
        await changed;
      }
    } finally {
      unsubscribe();
      signal.removeEventListener("abort", onAbort);
    }
  };
}

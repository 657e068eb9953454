import { Counter, Histogram, type Registry } from "prom-client";
import type { Bus } from "../../base/events/bus.ts";
import type { Log } from "../../base/log.ts";

/** Logs each change of a sandbox's state, and measures starts and crashes by them. */
export function watchSandboxes(registry: Registry, bus: Bus, log: Log): void {
  const registers = [registry];
  const starts = new Histogram({
    name: "deskhand_sandbox_start_seconds",
    help: "Time from a sandbox's leaving the queue, or its restart, until it runs",
    buckets: [0.5, 1, 2, 3, 5, 10, 20, 40, 80, 160, 320],
    registers,
  });
  const restarts = new Counter({ name: "deskhand_sandbox_restarts_total", help: "Restarts after a crash", registers });
  const failures = new Counter({ name: "deskhand_sandbox_failures_total", help: "Sandboxes given up on", registers });
  const starting = new Map<string, () => number>();

  bus.subscribe((change) => {
    if (change.type === "task.deleted") starting.delete(change.taskId);
    if (change.type !== "sandbox.state_changed") return;
    const { taskId, type: _type, projectId: _projectId, ...move } = change;
    if (move.to === "running") starting.get(taskId)?.();
    starting.delete(taskId);
    if (move.to === "starting") starting.set(taskId, starts.startTimer());
    if (move.to === "restarting") restarts.inc();
    if (move.to === "failed") failures.inc();
    log[move.to === "restarting" || move.to === "failed" ? "warn" : "info"](
      { taskId, ...move },
      "A sandbox changed state",
    );
  });
}

import type { Entry, Topic } from "@deskhand/protocol";
import type { Move } from "./move.ts";

/** Published after the change is committed. These only wake listeners: the truth is in Postgres. */
export type Change =
  /** Something that `Task` shows has changed. This also wakes the task's reconciler. */
  | { type: "task"; taskId: string; move?: Move }
  | { type: "task_deleted"; taskId: string }
  | { type: "entry"; taskId: string; entry: Entry }
  | { type: "changed"; topic: Topic; id: string | null };

export interface Bus {
  publish(change: Change): void;
  subscribe(listener: (change: Change) => void): () => void;
}

export function createBus(): Bus {
  const listeners = new Set<(change: Change) => void>();
  return {
    publish(change) {
      for (const listener of listeners) listener(change);
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

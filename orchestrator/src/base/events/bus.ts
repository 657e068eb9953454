import type { Entry, Permission, Topic } from "@deskhand/protocol";
import type { Fact } from "./facts.ts";

/** Says what to read again, and is not stored: the truth is in Postgres. */
export type Hint =
  /** Something that `Task` shows has changed. This also wakes the task's reconciler. */
  | { type: "task"; taskId: string }
  /** `appended` is there when all that has changed since the last revision is this text at the end. */
  | { type: "entry"; taskId: string; entry: Entry; appended?: string }
  | { type: "changed"; topic: Topic; id: string | null; to?: Concerned };

/** Who hears a hint beside the administrators, in place of all whom its topic would reach. */
export interface Concerned {
  personId?: string;
  /** Those who have `permission` there, which is `read` unless it is given. */
  projectId?: string;
  permission?: Permission;
}

/** Published after it is committed. */
export type Change = Fact | Hint;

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

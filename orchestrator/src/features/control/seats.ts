import { randomUUID } from "node:crypto";
import type { Person, Task } from "@deskhand/protocol";
import { conflict } from "../../base/errors.ts";
import type { Bus } from "../../base/events/bus.ts";

export interface Seat {
  /** Known only to the holder, whose screen socket shows it. */
  readonly key: string;
  /** Aborts when someone takes over. */
  readonly lost: AbortSignal;
  markPaused(paused: boolean): void;
  leave(): void;
}

/** Who has control of each desktop. Control lasts only as long as a connection, so none of this is stored. */
export interface Seats {
  take(taskId: string, options: { takeOver: boolean; by?: Person }): Seat;
  holds(taskId: string, key: string): boolean;
  controlOf(taskId: string): Task["control"];
}

export function createSeats(bus: Bus): Seats {
  const taken = new Map<string, { key: string; paused: boolean; by?: Person; lose: AbortController }>();
  return {
    take(taskId, { takeOver, by }) {
      const before = taken.get(taskId);
      if (before && !takeOver) throw conflict("control_taken", "Someone else has control. Take over, or wait.");
      const seat = { key: randomUUID(), paused: false, by, lose: new AbortController() };
      const changed = () => bus.publish({ type: "task", taskId });
      taken.set(taskId, seat);
      before?.lose.abort();
      changed();
      return {
        key: seat.key,
        lost: seat.lose.signal,
        markPaused(paused) {
          seat.paused = paused;
          changed();
        },
        leave() {
          if (taken.get(taskId) !== seat) return;
          taken.delete(taskId);
          changed();
        },
      };
    },
    holds: (taskId, key) => taken.get(taskId)?.key === key,
    controlOf(taskId) {
      const seat = taken.get(taskId);
      return seat ? { paused: seat.paused, by: seat.by } : null;
    },
  };
}

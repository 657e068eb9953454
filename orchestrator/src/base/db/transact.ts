import type { Bus, Change } from "../events/bus.ts";
import type { Db } from "./db.ts";

/** A transaction, and the changes to publish once it has committed. */
export interface Unit {
  tx: Db;
  publish(change: Change): void;
}

export type Transact = <T>(work: (unit: Unit) => Promise<T>) => Promise<T>;

export function createTransact(db: Db, bus: Bus): Transact {
  return async (work) => {
    const changes: Change[] = [];
    const result = await db.transaction((tx) => work({ tx, publish: (change) => void changes.push(change) }));
    for (const change of changes) bus.publish(change);
    return result;
  };
}

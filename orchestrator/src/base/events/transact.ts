import type { Actor } from "@deskhand/protocol";
import type { Db } from "../db/db.ts";
import type { Bus, Change, Hint } from "./bus.ts";
import { DESKHAND, type Fact } from "./facts.ts";
import { changesOf, writeFacts } from "./outbox.ts";

/** A transaction. Listeners hear of it once it has committed. */
export interface Unit {
  tx: Db;
  by: Actor;
  /** Writes a fact to the outbox, with the transaction's actor. */
  announce(fact: Fact): void;
  publish(hint: Hint): void;
}

export type Transact = <T>(work: (unit: Unit) => Promise<T>, by?: Actor) => Promise<T>;

export function createTransact(db: Db, bus: Bus): Transact {
  return async (work, by = DESKHAND) => {
    const facts: Fact[] = [];
    const changes: Change[] = [];
    function announce(fact: Fact): void {
      facts.push(fact);
      changes.push(...changesOf(fact));
    }
    let committing = false;
    const result = await db
      .transaction(async (tx) => {
        const value = await work({ tx, by, announce, publish: (hint) => void changes.push(hint) });
        await writeFacts(tx, by, facts);
        committing = true;
        return value;
      })
      .catch((error: unknown) => {
        // Perhaps only the answer was lost. A hint to read again is true either way.
        if (committing) for (const change of changes) if (change.type === "changed") bus.publish(change);
        throw error;
      });
    for (const change of changes) bus.publish(change);
    return result;
  };
}

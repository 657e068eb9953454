import { setTimeout as delay } from "node:timers/promises";
import type { ModelFormat, Tokens } from "@deskhand/protocol";
import type { Db } from "../../../base/db/db.ts";
import { isOrphan } from "../../../base/db/violations.ts";
import type { Bus } from "../../../base/events/bus.ts";
import type { Log } from "../../../base/log.ts";
import { createMeter } from "./meter.ts";
import { type Account, addSpending, type Spent } from "./sums.ts";

/** Counts one request. */
export interface Tally {
  feed(chunk: Buffer): void;
  reported(): Tokens;
  /** Stores what has been reported so far. */
  store(): Promise<void>;
  /** Stores the rest, with a guess at what was not reported. */
  close(): Promise<void>;
}

const TRIES = 5;
const NOTHING: Spent = {
  requests: 0,
  input: 0,
  cacheRead: 0,
  cacheWrite: 0,
  output: 0,
  estimatedInput: 0,
  estimatedOutput: 0,
};

export function openTally(
  { db, bus, log }: { db: Db; bus: Bus; log: Log },
  account: Account,
  { format, json }: { format: ModelFormat; json: unknown },
  onEvent: (event: unknown) => void,
): Tally {
  const meter = createMeter(format, undefined, onEvent);
  let stored = NOTHING;

  /** False when it is worth trying again. */
  async function store(guess: Partial<Spent> = {}): Promise<boolean> {
    const now = { ...NOTHING, ...meter.reported(), ...guess, requests: 1 };
    const added = { ...now };
    for (const key of Object.keys(now) as (keyof Spent)[]) added[key] -= stored[key];
    if (Object.values(added).every((count) => count === 0)) return true;
    try {
      await addSpending(db, account, added);
    } catch (err) {
      if (isOrphan(err)) return true;
      log.warn({ taskId: account.taskId, err }, "Tokens could not be stored");
      return false;
    }
    stored = now;
    bus.publish({ type: "changed", topic: "usage", id: account.projectId });
    return true;
  }

  return {
    feed: meter.feed,
    reported: meter.reported,
    store: async () => void (await store()),
    async close() {
      const guess = meter.finish(json);
      for (let tries = 1; !(await store(guess)) && tries < TRIES; tries++) await delay(1000 * tries);
    },
  };
}

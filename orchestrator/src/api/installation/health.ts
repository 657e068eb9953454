import { sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { isFull } from "../../base/installation/disk.ts";
import type { Drain } from "../../base/routes/drain.ts";
import type { Runtime } from "../../host/runtime/runtime.ts";

/** Each says what is wrong, or null. Anyone may ask, so they say little. */
export interface Health {
  /** Requests can be served. The engine is left out: while it is away, the pages are what tells people so. */
  ready(): Promise<string | null>;
  /** Tasks can be started. */
  healthy(): Promise<string | null>;
}

export function createHealth(
  db: Db,
  runtime: Pick<Runtime, "observe">,
  drain: Pick<Drain, "begun">,
  home: string,
): Health {
  async function ready(): Promise<string | null> {
    if (drain.begun) return "Deskhand is stopping.";
    if (await isFull(home)) return "The disk is full.";
    return (await db.execute(sql`select 1`).catch(() => null)) === null ? "The database is not answering." : null;
  }
  return {
    ready,
    async healthy() {
      const [problem, seen] = await Promise.all([ready(), runtime.observe("health")]);
      return problem ?? (seen.kind === "unknown" ? "The container engine is not answering." : null);
    },
  };
}

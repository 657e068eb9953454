import { eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { UserError } from "../../base/errors.ts";
import type { Bus } from "../../base/events/bus.ts";
import { createLocks } from "../../base/locks.ts";
import type { Vault } from "../../base/vault.ts";
import type { Held } from "./held.ts";
import { integrations } from "./tables.ts";

/** One integration's credential. */
export interface Holder {
  read(): Promise<Held>;
  /** One change at a time, each durable before the next: a refresh token may be good for a single use. */
  change(make: (held: Held) => Promise<Held>): Promise<Held>;
}

export interface Keeper {
  holderOf(id: string): Holder;
  seal(held: Held): string;
  open(sealed: string): Held;
}

export function createKeeper({ db, bus, vault }: { db: Db; bus: Bus; vault: Vault }): Keeper {
  const withLock = createLocks();
  const seal = (held: Held) => vault.seal(JSON.stringify(held));
  const open = (sealed: string): Held => JSON.parse(vault.open(sealed));

  function holderOf(id: string): Holder {
    const own = eq(integrations.id, id);
    async function read(): Promise<Held> {
      const [row] = await db.select({ credential: integrations.credential }).from(integrations).where(own);
      if (row) return open(row.credential);
      throw new UserError("integration_not_found", "The integration has been removed or replaced.", { status: 404 });
    }
    const change: Holder["change"] = (make) =>
      withLock(id, async () => {
        const old = await read();
        const held = await make(old);
        if (held === old) return held;
        await db
          .update(integrations)
          .set({ credential: seal(held) })
          .where(own);
        bus.publish({ type: "changed", topic: "integrations", id: null });
        return held;
      });
    return { read, change };
  }
  return { holderOf, seal, open };
}

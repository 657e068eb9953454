import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import type { Db } from "../../base/db/db.ts";
import { DAY_MS } from "../../base/durations.ts";
import { newId } from "../../base/ids.ts";
import type { Vault } from "../../base/vault.ts";
import type { KeyedCertificate } from "./certificates.ts";
import { authority } from "./tables.ts";

/** The installation's certificate authority. Only its own sandboxes trust it. */
export interface Authority {
  /** In PEM. */
  certificate(): Promise<string>;
  issue(host: string): Promise<KeyedCertificate>;
}

const REUSE_MS = DAY_MS;

export function createAuthority({ db, vault }: { db: Db; vault: Vault }): Authority {
  const oneAtATime = pLimit(1);

  const load = (): Promise<KeyedCertificate> =>
    oneAtATime(async () => {
      const [row] = await db.select().from(authority);
      if (row) return { certificate: row.certificate, key: vault.open(row.key) };
      const made = await (await import("./certificates.ts")).makeAuthority(`Deskhand ${newId()}`);
      await db.insert(authority).values({ certificate: made.certificate, key: vault.seal(made.key) });
      return made;
    });

  const issued = new LRUCache<string, KeyedCertificate>({
    max: 500,
    ttl: REUSE_MS,
    // A certificate ages while the host is suspended, and the default clock does not.
    perf: Date,
    // A certificate that is pushed out while it is being made is still wanted by its connection.
    ignoreFetchAbort: true,
    fetchMethod: async (host) => (await import("./certificates.ts")).issue(await load(), host),
  });

  return { certificate: async () => (await load()).certificate, issue: (host) => issued.forceFetch(host) };
}

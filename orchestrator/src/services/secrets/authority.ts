import { RecentMap } from "../../base/bounds.ts";
import type { Db } from "../../base/db/db.ts";
import { newId } from "../../base/ids.ts";
import { createLocks } from "../../base/locks.ts";
import type { Vault } from "../../base/vault.ts";
import type { KeyedCertificate } from "./certificates.ts";
import { authority } from "./tables.ts";

/** The installation's certificate authority. Only its own sandboxes trust it. */
export interface Authority {
  /** In PEM. */
  certificate(): Promise<string>;
  issue(host: string): Promise<KeyedCertificate>;
}

const REUSE_MS = 24 * 3600_000;

export function createAuthority({ db, vault }: { db: Db; vault: Vault }): Authority {
  const withLock = createLocks();
  const issued = new RecentMap<KeyedCertificate & { at: number }>(500);

  const load = (): Promise<KeyedCertificate> =>
    withLock("", async () => {
      const [row] = await db.select().from(authority);
      if (row) return { certificate: row.certificate, key: vault.open(row.key) };
      const made = await (await import("./certificates.ts")).makeAuthority(`Deskhand ${newId()}`);
      await db.insert(authority).values({ certificate: made.certificate, key: vault.seal(made.key) });
      return made;
    });

  return {
    certificate: async () => (await load()).certificate,
    issue: (host) =>
      withLock(host, async () => {
        const known = issued.get(host);
        if (known && Date.now() - known.at < REUSE_MS) return known;
        const made = await (await import("./certificates.ts")).issue(await load(), host);
        issued.set(host, { ...made, at: Date.now() });
        return made;
      }),
  };
}

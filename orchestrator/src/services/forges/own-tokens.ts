import type { Actor, OwnForge } from "@deskhand/protocol";
import { and, eq, inArray, isNull } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { UserError } from "../../base/errors.ts";
import type { Transact, Unit } from "../../base/events/transact.ts";
import type { Job } from "../../base/jobs/jobs.ts";
import type { Vault } from "../../base/vault.ts";
import { record } from "../../work/audit/record.ts";
import { removedPeople } from "../../work/people/queries.ts";
import { users } from "../../work/people/tables.ts";
import type { ForgeClient } from "./clients/client.ts";
import { ForgeError } from "./clients/errors.ts";
import { type ForgeRow, ownTokens } from "./tables.ts";

/** People's own tokens for the connected forges. Nothing uses one but to open a pull request that its person asks for. */
export interface OwnTokens {
  list(personId: string): Promise<OwnForge[]>;
  connect(personId: string, forge: string, token: string, by: Actor): Promise<OwnForge>;
  remove(personId: string, forge: string, by: Actor): Promise<void>;
  /** Never falls back on the shared token. */
  ask<T>(personId: string, forge: string, work: (client: ForgeClient) => Promise<T>): Promise<T>;
  /** Forgets the tokens of people who have been removed. */
  sweep: Job;
}

interface Connected {
  all(): ForgeRow[];
  find(name: string): ForgeRow;
  clientWith(forge: ForgeRow, token: string): Promise<ForgeClient>;
  accountWith(forge: ForgeRow, token: string): Promise<string>;
}

const isOf = (personId: string, forge: string) => and(eq(ownTokens.userId, personId), eq(ownTokens.forge, forge));
const changed = (unit: Unit, id: string) => unit.publish({ type: "changed", topic: "people", id });

export function createOwnTokens(
  { db, transact, vault }: { db: Db; transact: Transact; vault: Vault },
  connected: Connected,
): OwnTokens {
  async function show(personId: string, { name, kind, url }: ForgeRow): Promise<OwnForge> {
    const [row] = await db.select().from(ownTokens).where(isOf(personId, name));
    const moved = row && row.url !== url && `The token was given for ${row.url}, and the forge is now at ${url}.`;
    return { name, kind, account: row?.account ?? null, problem: moved || (row?.problem ?? null) };
  }

  return {
    list: (personId) => Promise.all(connected.all().map((forge) => show(personId, forge))),

    async connect(userId, name, token, by) {
      const forge = connected.find(name);
      const account = await connected.accountWith(forge, token);
      const fields = { url: forge.url, account, token: vault.seal(token), problem: null };
      await transact(async (unit) => {
        await unit.tx
          .insert(ownTokens)
          .values({ userId, forge: name, ...fields })
          .onConflictDoUpdate({ target: [ownTokens.userId, ownTokens.forge], set: fields });
        await record(unit, "forge.own_connected", `Stored their own token, of ${account}, for ${name}.`);
        changed(unit, userId);
      }, by);
      return show(userId, forge);
    },

    remove: (personId, name, by) =>
      transact(async (unit) => {
        if ((await unit.tx.delete(ownTokens).where(isOf(personId, connected.find(name).name))).rowCount === 0) return;
        await record(unit, "forge.own_removed", `Forgot their own token for ${name}.`);
        changed(unit, personId);
      }, by),

    async ask(personId, name, work) {
      const forge = connected.find(name);
      const [found] = await db
        .select({ who: users.name, row: ownTokens })
        .from(users)
        .leftJoin(ownTokens, and(isOf(personId, name), eq(ownTokens.url, forge.url), isNull(users.removedAt)))
        .where(eq(users.id, personId));
      const { who = "Someone", row } = found ?? {};
      const remedy = "They can replace or remove it on their Account page. Then open the pull request again.";
      if (!row)
        throw new UserError("own_token_gone", `${who}'s own token for ${name} is gone or out of date. ${remedy}`);
      const note = (problem: string | null) =>
        transact(async (unit) => {
          // What was said of a token does not hold for the one that has replaced it.
          await unit.tx.update(ownTokens).set({ problem }).where(eq(ownTokens.token, row.token));
          changed(unit, personId);
        });
      try {
        const result = await work(await connected.clientWith(forge, vault.open(row.token)));
        if (row.problem) await note(null);
        return result;
      } catch (error) {
        if (!(error instanceof ForgeError)) throw error;
        if (error.fault !== "token_refused") {
          throw new ForgeError(
            error.fault,
            `${error.message} It was asked with ${who}'s own token, as ${row.account}.`,
          );
        }
        await note(`${name} refused the token. It may have expired, or been revoked.`);
        throw new ForgeError("token_refused", `${name} refused ${who}'s own token. ${remedy}`);
      }
    },

    sweep: {
      name: "own-forge-tokens",
      atStart: true,
      wakesOn: (change) => change.type === "person.changed" && change.removed,
      async run() {
        const removed = removedPeople(db);
        await db.delete(ownTokens).where(inArray(ownTokens.userId, removed));
      },
    },
  };
}

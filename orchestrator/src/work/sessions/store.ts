import { setMaxListeners } from "node:events";
import type { Actor } from "@deskhand/protocol";
import { eq, inArray, ne } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { DAY_MS, MINUTE_MS } from "../../base/durations.ts";
import type { Transact, Unit } from "../../base/events/transact.ts";
import { newId } from "../../base/ids.ts";
import { record } from "../audit/record.ts";
import { invitations, revocations, type SessionRow, sessions } from "./tables.ts";

export interface LiveSession extends SessionRow {
  /** Aborts, with a sentence as its reason, when it is signed out, is revoked or expires. */
  ended: AbortSignal;
  /** Settles once its row has been written. */
  saved: Promise<void>;
}

interface NewSession extends Pick<SessionRow, "userId" | "hash" | "method" | "device"> {
  /** Its cookie is a signed one, which from now on holds only while this session does. */
  adopted?: boolean;
}

/** The sessions in force: a copy of their table, so that looking one up takes no wait. */
export interface SessionStore {
  readonly era: string;
  /** Counts as a use. */
  use(hash: string): LiveSession | undefined;
  /** The last used first. */
  list(): LiveSession[];
  /** In force at once, whether or not its row can be written. `text` is for the audit log. */
  begin(session: NewSession, actor: Actor, text: string): LiveSession;
  /** They end before the commit, so that one whose answer is lost cannot leave them in force. */
  end(unit: Unit, ending: LiveSession[], reason: string): Promise<void>;
  endExpired(): Promise<void>;
  /** Ends every session of a person's but the one `kept`, and every link that would begin another. */
  endAllOf(unit: Unit, userId: string, reason: string, kept?: string): Promise<void>;
  /** `of` is as in the table `revocations`. */
  revokedAt(of: string): Date | undefined;
}

/** From the last use. */
const IDLE_MS = 30 * DAY_MS;
/** From the sign-in, whatever the use, since only a sign-in learns what has changed at the provider. */
const SIGN_ON_MS = 7 * DAY_MS;
const MAX_PER_PERSON = 100;

/** Tells a person's pages, and the administrators', that their ways in have changed. */
export const accessChanged = (unit: Unit, personId: string): void =>
  unit.publish({ type: "changed", topic: "access", id: null, to: { personId } });

const hasExpired = ({ expiresAt }: SessionRow) => expiresAt.getTime() <= Date.now();

export async function openSessionStore(db: Db, transact: Transact, era: string): Promise<SessionStore> {
  const held = new Map<string, { session: LiveSession; stop: AbortController }>();
  const revoked = new Map((await db.select().from(revocations)).map(({ of, at }) => [of, at]));
  const all = () => [...held.values()].map(({ session }) => session).sort((a, b) => +b.usedAt - +a.usedAt);

  function hold(row: SessionRow, saved = Promise.resolve()): LiveSession {
    const stop = new AbortController();
    // One listener for each open connection.
    setMaxListeners(0, stop.signal);
    const session = { ...row, ended: stop.signal, saved };
    held.set(row.hash, { session, stop });
    return session;
  }

  async function end(unit: Unit, ending: LiveSession[], reason: string): Promise<void> {
    for (const { hash } of ending) {
      held.get(hash)?.stop.abort(reason);
      held.delete(hash);
    }
    if (ending.length === 0) return;
    const ids = ending.map(({ id }) => id);
    await unit.tx.delete(sessions).where(inArray(sessions.id, ids));
    for (const id of new Set(ending.map(({ userId }) => userId))) accessChanged(unit, id);
  }

  async function revoke(unit: Unit, of: string): Promise<void> {
    const at = new Date();
    revoked.set(of, at);
    await unit.tx.insert(revocations).values({ of, at }).onConflictDoUpdate({ target: revocations.of, set: { at } });
  }

  function markUsed(session: LiveSession): void {
    if (Date.now() - session.usedAt.getTime() < MINUTE_MS) return;
    session.usedAt = new Date();
    if (session.method !== "sign_on") session.expiresAt = new Date(Date.now() + IDLE_MS);
    const { id, usedAt, expiresAt } = session;
    // A database that is away refuses nobody.
    db.update(sessions)
      .set({ usedAt, expiresAt })
      .where(eq(sessions.id, id))
      .catch(() => {});
  }

  await db.delete(sessions).where(ne(sessions.era, era));
  await db.delete(invitations).where(ne(invitations.era, era));
  for (const row of await db.select().from(sessions)) hold(row);

  return {
    era,
    end,
    list: () => all().filter((session) => !hasExpired(session)),

    use(hash) {
      const session = held.get(hash)?.session;
      if (!session || hasExpired(session)) return undefined;
      markUsed(session);
      return session;
    },

    begin({ adopted, ...given }, actor, text) {
      const now = new Date();
      const expiresAt = new Date(now.getTime() + (given.method === "sign_on" ? SIGN_ON_MS : IDLE_MS));
      const row = { ...given, id: newId(), era, address: actor.address, createdAt: now, usedAt: now, expiresAt };
      const own = all().filter(({ userId }) => userId === row.userId);
      if (adopted) revoked.set(row.hash, now);
      const saved = transact(async (unit) => {
        if (adopted) await revoke(unit, row.hash);
        await unit.tx.insert(sessions).values(row);
        await end(unit, own.slice(MAX_PER_PERSON - 1), "You have signed in to too many other browsers.");
        await record(unit, "session.start", text);
        accessChanged(unit, row.userId);
        // It may have ended while there was no row to delete.
        if (!held.has(row.hash)) await unit.tx.delete(sessions).where(eq(sessions.id, row.id));
      }, actor);
      return hold(row, saved);
    },

    async endExpired() {
      const expired = all().filter(hasExpired);
      if (expired.length > 0) await transact((unit) => end(unit, expired, "The session has expired."));
    },

    async endAllOf(unit, userId, reason, kept) {
      await revoke(unit, userId);
      await unit.tx.delete(invitations).where(eq(invitations.userId, userId));
      const ending = all().filter((session) => session.userId === userId && session.id !== kept);
      await end(unit, ending, reason);
      accessChanged(unit, userId);
    },

    revokedAt: (of) => revoked.get(of),
  };
}

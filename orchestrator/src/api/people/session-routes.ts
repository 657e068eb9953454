import { accessApi, can, type Person, type Subject, sessionApi } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import { notFound } from "../../base/errors.ts";
import type { Transact } from "../../base/events/transact.ts";
import { done, type Handler, handle } from "../../base/routes/handler.ts";
import { record } from "../../work/audit/record.ts";
import { assertCan, personOf } from "../../work/people/allowed.ts";
import { findUser } from "../../work/people/queries.ts";
import type { Roster } from "../../work/people/roster.ts";
import type { SessionStore } from "../../work/sessions/store.ts";
import type { Sessions } from "../access/sessions.ts";

interface Dependencies {
  db: Db;
  transact: Transact;
  roster: Roster;
  sessions: Sessions;
  sessionStore: SessionStore;
  baseOf(host: string): string;
}

const REVOKED = "The session was revoked.";

export function sessionRoutes({
  db,
  transact,
  roster,
  sessions,
  sessionStore: store,
  baseOf,
}: Dependencies): Handler[] {
  async function whose(subject: Subject, idOrName: string | undefined): Promise<Person> {
    const own = personOf(subject);
    if (idOrName === undefined || idOrName === own.id) return own;
    assertCan(subject, "credentials", "installation");
    return findUser(db, idOrName);
  }

  return [
    handle(accessApi.link, async ({ request, actor, subject }) => {
      await transact((unit) => record(unit, "session.link", "Made a sign-in link."), actor);
      return { url: sessions.signInLink(baseOf(request.host), personOf(subject)) };
    }),

    handle(accessApi.signOut, async ({ reply, actor, sessionId }) => {
      const own = store.list().filter(({ id }) => id === sessionId);
      reply.header("set-cookie", sessions.clear());
      if (own.length === 0) return done();
      await transact(async (unit) => {
        await store.end(unit, own, "You have signed out.");
        await record(unit, "session.end", "Signed out.");
      }, actor);
      return done();
    }),

    handle(sessionApi.list, async ({ subject, query, sessionId }) => {
      const person = await whose(subject, query.user);
      return store
        .list()
        .filter(({ userId }) => userId === person.id)
        .map(({ id, method, device, address, createdAt, usedAt, expiresAt }) => ({
          ...{ id, method, device, address, current: id === sessionId },
          createdAt: createdAt.toISOString(),
          usedAt: usedAt.toISOString(),
          expiresAt: expiresAt.toISOString(),
        }));
    }),

    handle(sessionApi.revoke, async ({ actor, subject, params }) => {
      const session = store.list().find(({ id }) => id === params.session);
      const mayEnd = session?.userId === personOf(subject).id || can(subject, "credentials", "installation");
      if (!session || !mayEnd) throw notFound("session", params.session);
      await transact(async (unit) => {
        await store.end(unit, [session], REVOKED);
        const text = `Ended the session of ${roster.person(session.userId)?.name} in ${session.device}.`;
        await record(unit, "session.revoke", text);
      }, actor);
      return done();
    }),

    handle(sessionApi.revokeAll, async ({ actor, subject, query, sessionId }) => {
      const { id, name } = await whose(subject, query.user);
      await transact(async (unit) => {
        await store.endAllOf(unit, id, REVOKED, sessionId);
        await record(unit, "session.revoke", `Ended the sessions and sign-in links of ${name}.`);
      }, actor);
      return done();
    }),
  ];
}

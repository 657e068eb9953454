import { type Actor, type Invitation, invitationApi, type Person } from "@deskhand/protocol";
import { eq } from "drizzle-orm";
import type { FastifyRequest } from "fastify";
import type { Db } from "../../base/db/db.ts";
import { conflict } from "../../base/errors.ts";
import type { Transact, Unit } from "../../base/events/transact.ts";
import { type Handler, handle } from "../../base/routes/handler.ts";
import { record } from "../../work/audit/record.ts";
import { personOf } from "../../work/people/allowed.ts";
import type { Roster } from "../../work/people/roster.ts";
import { accessChanged, type SessionStore } from "../../work/sessions/store.ts";
import { invitations } from "../../work/sessions/tables.ts";
import type { Callers } from "../access/callers.ts";
import { hashOf, newSecret } from "../access/keyring.ts";
import type { Sessions } from "../access/sessions.ts";
import { providerToLink } from "../sign-on/store.ts";

interface Dependencies {
  db: Db;
  transact: Transact;
  roster: Roster;
  callers: Callers;
  sessions: Sessions;
  sessionStore: SessionStore;
  baseOf(host: string): string;
}

/** Makes the link that signs a person in once, in place of their last. */
export type Invite = (
  unit: Unit,
  person: Person,
  seconds: number,
  by: { actor: Actor; request: FastifyRequest },
) => Promise<Invitation>;

const OWN_SECONDS = 10 * 60;
const ASK = "Ask for a new one.";

export function createInvitations(dependencies: Dependencies): { invite: Invite; routes: Handler[] } {
  const { db, transact, roster, callers, sessions, sessionStore, baseOf } = dependencies;

  const invite: Invite = async (unit, person, seconds, { actor, request }) => {
    const code = newSecret("dhi");
    const expiresAt = new Date(Date.now() + seconds * 1000);
    const madeBy = actor.kind === "browser" && actor.person?.id !== person.id ? actor.person?.id : undefined;
    const row = { userId: person.id, hash: hashOf(code), era: sessionStore.era, expiresAt, madeBy: madeBy ?? null };
    await unit.tx.insert(invitations).values(row).onConflictDoUpdate({ target: invitations.userId, set: row });
    await record(unit, "session.invite", `Made a link that signs ${person.name} in once.`);
    accessChanged(unit, person.id);
    // A browser sends no fragment, so the code stays out of proxies' logs, and a preview of the link cannot use it.
    return { url: `${baseOf(request.host)}/join#${code}`, expiresAt: expiresAt.toISOString() };
  };

  function invited({ raw }: FastifyRequest, row: typeof invitations.$inferSelect | undefined): Person {
    const person = row && roster.subjectOf(row.userId).person;
    if (!person || (row.madeBy !== null && !roster.subjectOf(row.madeBy).admin)) {
      const message = `This invitation has been used or withdrawn, or was not copied whole. ${ASK}`;
      throw callers.failure(raw, "bad_invitation", message);
    }
    if (row.expiresAt > new Date()) return person;
    throw callers.failure(raw, "invitation_expired", `This invitation has expired. ${ASK}`);
  }

  const withCode = (code: string) => eq(invitations.hash, hashOf(code.trim()));

  const routes = [
    handle(invitationApi.show, async ({ request, body }) => {
      const [row] = await db.select().from(invitations).where(withCode(body.code));
      const { id, name } = invited(request, row);
      const present = sessions.use(request.raw)?.personId ?? id;
      const signedInAs = present === id ? null : (roster.person(present)?.name ?? null);
      return { name, signedInAs, linkTo: await providerToLink(db, id) };
    }),

    handle(invitationApi.accept, async ({ request, reply, body }) => {
      const person = await transact(async ({ tx }) => {
        const [row] = await tx.delete(invitations).where(withCode(body.code)).returning();
        return invited(request, row);
      });
      reply.header("set-cookie", await sessions.begin(request.raw, person, "invitation"));
      return person;
    }),

    handle(invitationApi.own, async ({ subject, sessionId, ...by }) => {
      // Such a session could otherwise begin one that never has to meet the provider again.
      if (sessionStore.list().find(({ id }) => id === sessionId)?.method === "sign_on") {
        throw conflict("use_sign_on", "You use single sign-on. Sign in with it on the other device too.");
      }
      return transact((unit) => invite(unit, personOf(subject), OWN_SECONDS, by), by.actor);
    }),
  ];
  return { invite, routes };
}

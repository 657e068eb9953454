import { type User, userApi } from "@deskhand/protocol";
import { and, eq, isNull, sql } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { notFound } from "../../base/errors.ts";
import type { Transact } from "../../base/events/transact.ts";
import { done, type Handler, handle } from "../../base/routes/handler.ts";
import { personOf } from "../../work/people/allowed.ts";
import { findUser } from "../../work/people/queries.ts";
import { addPerson, changePerson, removePerson } from "../../work/people/store.ts";
import { users } from "../../work/people/tables.ts";
import { accessChanged, type SessionStore } from "../../work/sessions/store.ts";
import { invitations } from "../../work/sessions/tables.ts";
import { forgetGroupAdmin } from "../sign-on/groups.ts";
import { isAtProvider } from "../sign-on/store.ts";
import { identities } from "../sign-on/tables.ts";
import type { Invite } from "./invitations.ts";

interface Dependencies {
  db: Db;
  transact: Transact;
  sessionStore: SessionStore;
  invite: Invite;
}

export function userRoutes({ db, transact, sessionStore, invite }: Dependencies): Handler[] {
  async function list(only?: string): Promise<User[]> {
    const rows = await db
      .select({ user: users, invitedUntil: invitations.expiresAt, madeAdmin: identities.madeAdmin, isAtProvider })
      .from(users)
      .leftJoin(invitations, eq(invitations.userId, users.id))
      .leftJoin(identities, eq(identities.userId, users.id))
      .where(and(isNull(users.removedAt), only === undefined ? undefined : eq(users.id, only)))
      .orderBy(sql`lower(${users.name})`);
    const sessions = sessionStore.list();
    return rows.map(({ user: { id, name, email, admin }, invitedUntil, madeAdmin, isAtProvider }) => ({
      ...{ id, name, email, admin, adminFromGroup: madeAdmin === true, signOn: isAtProvider === true },
      invitedUntil: invitedUntil?.toISOString() ?? null,
      seenAt: sessions.find(({ userId }) => userId === id)?.usedAt.toISOString() ?? null,
    }));
  }

  async function show(id: string): Promise<User> {
    const [user] = await list(id);
    if (!user) throw notFound("person", id);
    return user;
  }

  return [
    handle(userApi.list, () => list()),
    handle(userApi.me, async ({ subject }) => show(personOf(subject).id)),

    handle(userApi.add, async ({ body: { seconds, ...details }, ...by }) => {
      const { id, invitation } = await transact(async (unit) => {
        const user = await addPerson(unit, details);
        return { id: user.id, invitation: await invite(unit, user, seconds, by) };
      }, by.actor);
      return { ...(await show(id)), ...invitation };
    }),

    handle(userApi.update, async ({ actor, params, body }) => {
      const { id } = await transact(async (unit) => {
        const user = await changePerson(unit, params.user, body);
        if (body.admin !== undefined) await forgetGroupAdmin(unit, user.id);
        accessChanged(unit, user.id);
        return user;
      }, actor);
      return show(id);
    }),

    handle(userApi.invite, ({ params, body, ...by }) =>
      transact(async (unit) => invite(unit, await findUser(unit.tx, params.user), body.seconds, by), by.actor),
    ),

    handle(userApi.remove, async ({ actor, params }) => {
      await transact(async (unit) => {
        const { id } = await removePerson(unit, params.user);
        await sessionStore.endAllOf(unit, id, "You were removed from this Deskhand.");
      }, actor);
      return done();
    }),
  ];
}
